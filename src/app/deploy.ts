import path from 'node:path';
import type { Deployment, ServedApp } from '../core/change.ts';
import type { Context } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import { commandList, type Runbook } from '../core/runbook.ts';
import { makeWorkFolder } from '../host/cache-folder.ts';
import { reservePort } from '../host/ports.ts';
import { isAlive } from '../host/processes.ts';
import { Teardown } from '../host/teardown.ts';
import type { Checkout } from './checkout.ts';
import { NodeCoverage } from './coverage/node-coverage.ts';
import { hasDependencies, installWithCache } from './install/install.ts';
import { type Command, Commands, StartError, type Started } from './start/commands.ts';
import { inheritedEnvironment, portVariable, type Variables, withVariables } from './start/environment.ts';
import { waitUntilReady } from './start/readiness.ts';

type Place = Pick<Checkout, 'root' | 'folder' | 'copied'>;

export interface DeployOptions {
  /** Names the side in progress messages. */
  label: string;
  /** Serves the user's own folder, with the dependencies and the data that it has. */
  inPlace?: boolean;
  /** Has its Node processes count what they run. */
  counts?: boolean;
}

interface Launch extends DeployOptions {
  place: Place;
  runbook: Runbook;
  own: Variables;
  commands: Commands;
  coverage?: NodeCoverage;
  /** Outlasts the processes. */
  held: Teardown;
}

const READY_MS = 60_000;

async function ownVariables({ env }: Context, runbook: Runbook, held: Teardown): Promise<Variables> {
  const freePort = async () => String(held.use(await reservePort()).port);
  const PORT = await freePort();
  const own: Variables = { PORT, APP_PORT: PORT, DATA_DIR: held.use(await makeWorkFolder(env)).folder };
  const names = (runbook.services ?? []).map(({ name }) => portVariable(name));
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice) {
    throw new DefectError('config_validation_failed', `Two services share \${${twice}}.`, 'Give each its own name.');
  }
  for (const name of names) own[name] = await freePort();
  return own;
}

/** For a command that left its server in the background, it is those processes that count. */
async function livenessOf({ process }: Started): Promise<() => boolean> {
  const members = await process.members();
  return () => !process.exit || (process.exit.code === 0 && members.some(({ pid }) => isAlive(pid)));
}

async function launch(context: Context, plan: Launch): Promise<Pick<ServedApp, 'url' | 'isRunning' | 'photograph'>> {
  const { place, runbook, own, commands, held, label, inPlace, coverage } = plan;
  const say = (text: string) => context.emit({ type: 'notice', text: `${label}: ${text}` });
  const env = withVariables(inheritedEnvironment(context.env), runbook.env, own);
  const cwd = path.resolve(place.folder, runbook.cwd ?? '.');
  const command = (stage: Command['stage'], text: string, given = env): Command => {
    const counting = stage === 'build' || stage === 'serve' ? coverage?.counting(given, stage) : undefined;
    return { stage, text, cwd, env: counting ?? given };
  };
  const run = (stage: Command['stage'], text: string) => {
    say(text);
    return commands.run(command(stage, text));
  };

  if (runbook.install && !inPlace) {
    const install = { command: command('install', runbook.install), variables: runbook.env, copied: place.copied };
    const loan = await installWithCache(commands, install, say);
    if (loan) held.use(loan);
  } else if (runbook.install && !(await hasDependencies(place.root, cwd, runbook.install))) {
    await run('install', runbook.install);
  }
  for (const text of commandList(runbook.build)) await run('build', text);

  for (const { name, cmd, cwd: folder, env: more, readyWhen } of runbook.services ?? []) {
    const PORT = own[portVariable(name)] as string;
    say(`starting ${name}`);
    const service = await commands.start({
      ...command('serve', cmd, withVariables(env, more, { ...own, PORT })),
      cwd: folder ? path.resolve(place.folder, folder) : cwd,
      prefix: `[${name}] `,
    });
    const urlPath = readyWhen && (readyWhen.urlPath ?? '/');
    const timeoutMs = readyWhen?.timeoutMs ?? READY_MS;
    await waitUntilReady(service, { port: Number(PORT), urlPath, timeoutMs }, context.signal);
  }

  if (runbook.seed && (runbook.disposable || (!inPlace && place.copied.length === 0))) {
    for (const text of commandList(runbook.seed)) await run('seed', text);
  } else if (runbook.seed) {
    const text = `${label}: not seeded, because its settings may point at real data. "disposable": true allows it.`;
    context.emit({ type: 'warning', text });
  }

  say('starting the app');
  const serve = command('serve', runbook.serve.cmd);
  const { urlPath = '/', timeoutMs = READY_MS } = runbook.serve.readyWhen ?? {};
  if (runbook.modality === 'native') return (await import('./native/start.ts')).startNative(commands, serve, timeoutMs);
  const server = await commands.start(serve);
  const url = await waitUntilReady(server, { port: Number(own.PORT), urlPath, timeoutMs }, context.signal);
  return { url, isRunning: await livenessOf(server) };
}

/**
 * Installs, builds, starts the services, seeds and serves. What the commands do wrong comes back as a `failure`, with
 * nothing left running. Dispose of the app before its checkout: that is when the cache takes its dependencies back.
 */
export async function deploy(
  context: Context,
  place: Place,
  runbook: Runbook,
  options: DeployOptions,
): Promise<Deployment> {
  if (process.platform === 'win32') {
    const hint = 'Run Looksee in WSL, or start the app yourself and give its address.';
    throw new DefectError('unsupported', 'Looksee cannot start an app on Windows.', hint);
  }
  await using teardown = new Teardown();
  const held = teardown.use(new Teardown());
  const own = await ownVariables(context, runbook, held);
  const commands = new Commands(context, place, Object.keys(own), teardown.use(new Teardown()));
  const coverage = options.counts
    ? new NodeCoverage(held.use(await makeWorkFolder(context.env)).folder, place.root)
    : undefined;
  try {
    const served = await launch(context, { ...options, place, runbook, own, commands, held, coverage });
    const lasting = teardown.move();
    const app: ServedApp = {
      ...served,
      folder: place.folder,
      ports: Object.entries(own).flatMap(([name, value]) => (name.endsWith('_PORT') ? value : [])),
      tellCoverage: coverage?.tell.bind(coverage),
      log: (since) => commands.serverLog.text(since),
      [Symbol.asyncDispose]: () => lasting[Symbol.asyncDispose](),
    };
    return { app, buildLog: commands.buildLog.text() };
  } catch (error) {
    if (!(error instanceof StartError)) throw error;
    return { failure: error.failure, buildLog: commands.buildLog.text() };
  }
}
