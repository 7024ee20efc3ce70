import { DefectError } from '../../core/defect.ts';
import type { Runbook, Service } from '../../core/runbook.ts';
import { reservePort } from '../../host/ports.ts';
import type { Teardown } from '../../host/teardown.ts';
import type { PortMap } from '../network/port-map.ts';
import { type EnvVariables, portVariable } from './environment.ts';

/** One of a side's lasting processes, with its ports. */
export interface ServiceEndpoint extends Omit<Service, 'name' | 'port'> {
  /** Absent for the app. */
  name?: string;
  home?: string;
  /** The variable by which other commands know its port. */
  variable: string;
  publicPort: number;
  real: number;
  choosesPort: boolean;
  /** Whether its processes follow the port map, as far as is known. */
  isWatched: boolean;
}

export interface PortOptions {
  /** Public ports are the real ones, where nothing is compared. */
  realPorts?: boolean;
  /** The app's real port, where the sides take turns at one. */
  sharedPort?: number;
}

const FIRST_PUBLIC_PORT = 23_000;
const OWN_ADDRESS = /\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0):\$\{(?:APP_)?PORT\}/;
const WATCHED_PROGRAM =
  /(?:^|[\s/;&|("'])(?:node|nodemon|tsx|ts-node|npm|npx|pnpm|yarn|corepack|vite|next|nuxt|astro|python[\d.]*|uv|poetry|flask|uvicorn|gunicorn|\$\{?LOOKSEE_PYTHON\}?)["']?(?=\s|$)/;
/** These would be handed a public port that only the map can lead anywhere. */
const UNWATCHED_PROGRAM = /(?:^|[\s;&|(])(?:curl|wget|nc|php|ruby|bundle|go|hugo|bun|deno|java|dotnet|docker)(?=\s|$)/;

/** Whether a command runs Node or Python alone, by the look of it. */
const looksWatched = (command: string): boolean => WATCHED_PROGRAM.test(command) && !UNWATCHED_PROGRAM.test(command);

const invalid = (message: string, hint: string) => new DefectError('config_validation_failed', message, hint);

/** Each service after those that it needs, and otherwise as listed. */
function inOrderOfNeeds(services: Service[]): Service[] {
  const ordered = new Set<Service>();
  const add = (service: Service, chain: string[]) => {
    if (chain.includes(service.name)) {
      throw invalid(
        `Services need each other: ${[...chain, service.name].join(' → ')}.`,
        'Remove one of these "needs".',
      );
    }
    for (const name of ordered.has(service) ? [] : (service.needs ?? [])) {
      const needed = services.find((other) => other.name === name);
      if (!needed) throw invalid(`The service ${service.name} needs ${name}, which is no service.`, 'Correct "needs".');
      add(needed, [...chain, service.name]);
    }
    ordered.add(service);
  };
  for (const service of services) add(service, []);
  return [...ordered];
}

function refuseTwins({ services = [], databases = [], serve }: Runbook): void {
  const twin = <Value>(values: Value[]) => values.find((value, index) => values.indexOf(value) !== index);
  const names = [...services.map(({ name }) => name), ...databases.map(({ name, kind }) => name ?? kind)];
  const variable = twin(names.map(portVariable));
  if (variable) throw invalid(`Two services share \${${variable}}.`, 'Give each its own name.');
  const port = twin([serve, ...services].flatMap((one) => (typeof one.port === 'number' ? one.port : [])));
  if (port) throw invalid(`Two servers have the port ${port}.`, 'Give each its own, or leave "port" out.');
}

/** The services in the order in which they start, and the app last. */
export async function planEndpoints(runbook: Runbook, options: PortOptions, ports: PortMap, held: Teardown) {
  refuseTwins(runbook);
  const { serve, services = [] } = runbook;
  const endpoints: ServiceEndpoint[] = [];
  // Such an app may listen at the address that it is told, so that must be a real one.
  const isToldAddress = !looksWatched(serve.cmd) && OWN_ADDRESS.test(JSON.stringify([runbook.env, serve.cmd]));
  for (const one of [...inOrderOfNeeds(services), serve]) {
    const { port, ...rest } = one;
    const name = 'name' in one ? one.name : undefined;
    const real = (name === undefined && options.sharedPort) || held.use(await reservePort()).port;
    const usual =
      options.realPorts || (one === serve && isToldAddress)
        ? real
        : FIRST_PUBLIC_PORT + services.indexOf(one as Service) + 1;
    const publicPort = typeof port === 'number' ? port : usual;
    await ports.assign(publicPort, real);
    const variable = name === undefined ? 'APP_PORT' : portVariable(name);
    endpoints.push({
      ...rest,
      variable,
      publicPort,
      real,
      choosesPort: port === 'own',
      isWatched: looksWatched(one.cmd),
    });
  }
  return endpoints;
}

/**
 * The port variables for one command. Only a command that follows the map, or connects to nothing, may have public
 * numbers. A service that is not watched may be a database, whose drivers connect past the map.
 */
export function portVariables(endpoints: ServiceEndpoint[], own: ServiceEndpoint, isPublic: boolean): EnvVariables {
  const numberOf = (one: ServiceEndpoint) =>
    String(isPublic && (one.isWatched || !one.name) ? one.publicPort : one.real);
  const all = Object.fromEntries(endpoints.map((one) => [one.variable, numberOf(one)]));
  return own.choosesPort ? all : { ...all, PORT: numberOf(own) };
}

/** Gives the web addresses in a run-book's variables their public ports, since pages may show them. */
export function withPublicAddresses(
  given: EnvVariables | undefined,
  endpoints: ServiceEndpoint[],
  own: ServiceEndpoint,
): EnvVariables {
  const address = /\b((?:https?|wss?):\/\/(?:localhost|127\.0\.0\.1):)\$\{(\w+)\}/g;
  const written = Object.entries(given ?? {}).map(([name, value]) => [
    name,
    value.replace(address, (whole, start, variable) => {
      const endpoint = endpoints.find((one) => one.variable === (variable === 'PORT' ? own.variable : variable));
      return endpoint ? start + endpoint.publicPort : whole;
    }),
  ]);
  return Object.fromEntries(written);
}
