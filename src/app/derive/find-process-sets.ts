import type { AppFolder } from './app-folder.ts';
import { companionsOf, hostedBy } from './companions.ts';
import { declarationsOf } from './declared/declarations.ts';
import { declaredProcessSet } from './declared/declared-process-set.ts';
import { ownPortOf, portsCalledBy } from './ports.ts';
import type { ProcessChoices, ProcessSet } from './process-set.ts';
import type { StackFolder, StartMethod } from './stack.ts';

/** A project's folder, and the apps that it holds. */
export interface ProjectApps {
  root: AppFolder;
  parts: StackFolder[];
  /** The servers that a front end may call. */
  servers: StackFolder[];
}

async function fromDeclarations(part: StackFolder, { root, parts }: ProjectApps, withMakefile: boolean) {
  const folders = part.app.folder === root.folder ? [part.app] : [root, part.app];
  const declarations = (await Promise.all(folders.map((app) => declarationsOf(app, { withMakefile })))).flat();
  const processSets = await Promise.all(declarations.map((each) => declaredProcessSet(each, part, parts)));
  // The one that starts most is the likeliest to start the whole app.
  const most = Math.max(...processSets.map((processSet) => processSet?.services.length ?? -1));
  const declared = processSets.find((processSet) => processSet?.services.length === most);
  const unused = declarations.filter((_, at) => !declared || processSets[at] !== declared).map(({ source }) => source);
  return { declared, unused };
}

/** Where the app's own address is written in it, or in a server that lets it in, it must be found at that port. */
async function atExpectedPort(
  part: StackFolder,
  methods: StartMethod[],
  services: ProcessChoices[],
): Promise<StartMethod[]> {
  const port = await ownPortOf(part);
  const canShare = part.stack.language === 'node' || part.stack.language === 'python';
  const isExpected = port && canShare && (services.length > 0 || (await portsCalledBy(part)).includes(port));
  return isExpected ? methods.map((method) => ({ ...method, port: method.port ?? port })) : methods;
}

/** The sets of processes with which an app might be started: what the project declares, then what its stack does. */
export async function findProcessSets(part: StackFolder, project: ProjectApps): Promise<ProcessSet[]> {
  const { app, stack } = part;
  const usual = await stack.methods(app);
  const { declared, unused } = await fromDeclarations(part, project, usual.length === 0);
  const isFrontend = stack.role === 'frontend';
  const others = project.servers.filter((server) => server !== part);
  const declaredServers = declared?.services.filter(({ worker }) => !worker) ?? [];
  const servers = !isFrontend ? [] : declaredServers.length > 0 ? declaredServers : await companionsOf(part, others);
  const built = usual.find(({ kind }) => kind === 'production');
  const host = isFrontend && servers.length === 0 ? await hostedBy(part, built, others) : undefined;
  if (host) return [{ origin: 'hosted', main: host, services: [], remarks: [] }];

  const withRemarks = (processSet: ProcessSet): ProcessSet => {
    const started = [processSet.main, ...processSet.services].map((member) => member.app.folder);
    const left = others.flatMap((other) => (started.includes(other.app.folder) ? [] : (other.app.place ?? '.')));
    const remarks = [
      ...processSet.remarks,
      ...(unused.length > 0 ? [`Seen and not used: ${unused.join(', ')}.`] : []),
      ...(left.length > 0 ? [`Not started, since nothing says that the app calls it: ${left.join(', ')}.`] : []),
    ];
    return { ...processSet, remarks };
  };

  // Only its development server passes requests on to an API, and a build may name the published one.
  const ordered =
    servers.length > 0
      ? usual.toSorted((one, other) => Number(other.kind === 'development') - Number(one.kind === 'development'))
      : usual;
  const main = { ...part, name: 'app', methods: await atExpectedPort(part, ordered, servers) };
  const workers = declared?.services.filter(({ worker }) => worker).map(({ name }) => name) ?? [];
  const remarks = workers.length > 0 ? [`Not started this way: ${workers.join(', ')}.`] : [];
  const first = declared && {
    ...declared,
    services: [...(declaredServers.length > 0 ? [] : servers), ...declared.services],
  };
  return [first ?? [], usual.length > 0 ? { main, services: servers, remarks } : []].flat().map(withRemarks);
}
