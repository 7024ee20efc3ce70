import { AppFolder } from '../app-folder.ts';
import { fromProgram } from '../command-line.ts';
import { ownPortOf } from '../ports.ts';
import type { ProcessChoices, ProcessSet } from '../process-set.ts';
import { type FolderCommand, type StackFolder, type StartMethod, stepsIn } from '../stack.ts';
import { nodePackageSetup } from '../stacks/node.ts';
import { nodeServer, withoutNodemon } from '../stacks/node-server.ts';
import { pythonOf } from '../stacks/python.ts';
import type { DeclaredProcess, StartDeclaration } from './declaration.ts';

const SERVES_PAGES =
  /^(?:vite(?! build|-node)|next|nux[ti]|astro|ng serve|react-scripts|craco|react-app-rewired|react-router dev|remix|vue-cli-service|webpack|parcel|gatsby|(?:@11ty\/)?eleventy|http-server|live-server|lite-server|serve)\b/;
const DEVELOPS =
  /\bdev|\bwatch|nodemon|^(?:vite|next|nuxt|parcel)(?! (?:preview|start))|\b(?:ng|service|webpack) serve|-scripts start|json-server/;
const BUILDS = /^(?!serve|http-server)\S+(?: run)? build\b(?!\/)|^tsc\b/;
const RUNS_A_BUILD = /^(?:node|nodemon|serve|http-server) .*\b(?:dist|build|out)\b|preview|(?:next|nuxt) start/;
const PYTHON_PROGRAM = /^(?:python[\d.]*|(celery|rq|huey|dramatiq|uvicorn|gunicorn|flask|streamlit))(?= )/;
/** The run-book installs, and starts databases of its own. */
const NO_PREPARATION = /^(?:docker|podman|kill|(?:npm|yarn|pnpm) (?:i|ci|install)\b)/;

const programOf = ({ programs, folder, command }: DeclaredProcess): FolderCommand =>
  programs.at(-1) ?? { folder, command };

const isTool = (process: DeclaredProcess): boolean =>
  process.role === 'tool' || /^(?:start-)?storybook\b/.test(programOf(process).command);

/** The process that the browser is to visit. */
function mainOf({ processes }: StartDeclaration, { app, stack }: StackFolder): DeclaredProcess | undefined {
  // Tests may start a mock of the API alone, or the catalogue of components.
  const isApi = (each: DeclaredProcess) =>
    /api|mock|backend|json-server/i.test(`${each.name} ${programOf(each).command}`);
  const mayBeMain = (each: DeclaredProcess) =>
    !isTool(each) && (!stack.pagesOnly || !isApi(each) || SERVES_PAGES.test(programOf(each).command));
  const servers = processes.filter((each) => each.role === 'server' && mayBeMain(each));
  const own = servers.filter((each) => programOf(each).folder === app.folder);
  // Beside a server of another language, Vite only serves the scripts of that one's pages.
  const ofStack = stack.language === 'node' ? undefined : own.find((each) => stack.tool?.test(programOf(each).command));
  const pool = app.place === undefined && stack.role !== 'frontend' ? servers : own;
  return (
    ofStack ??
    pool.find((each) => SERVES_PAGES.test(programOf(each).command)) ??
    pool.find(({ name }) => /web|client|front|\bui\b/i.test(name)) ??
    pool[0]
  );
}

function withAssignments({ assignments = '' }: DeclaredProcess, command: string): string {
  return assignments && /&&|;/.test(command) ? `export ${assignments}&& ${command}` : assignments + command;
}

/** The ways to run a process as it is declared, on the install of its folder's stack. */
async function methodsAsDeclared(
  process: DeclaredProcess,
  { app, stack }: StackFolder,
  usual: StartMethod[],
  isAlone: boolean,
): Promise<StartMethod[]> {
  const { folder, role, programs } = process;
  const program = programOf(process);
  if (stack.language !== 'node' && usual.length > 0) {
    return usual.map((method, at) => {
      const inPython = process.command.replace(
        PYTHON_PROGRAM,
        (_, module) => pythonOf(method.kind) + (module ? ` -m ${module}` : ''),
      );
      const command = withAssignments(process, stack.language === 'python' ? inPython : process.command);
      return { ...method, kind: at === 0 ? 'declared' : method.kind, serve: { folder, command } };
    });
  }
  const { shared, scripts } = await nodePackageSetup(app);
  const said = [process, ...programs].map(({ command }) => fromProgram(command));
  const isProduction = RUNS_A_BUILD.test(program.command) || (isAlone && !said.some((each) => DEVELOPS.test(each)));
  const needsBuild = role === 'server' && isProduction && !said.some((each) => BUILDS.test(each));
  const direct = programs.length === 1 ? withoutNodemon(app, program.command) : undefined;
  const build = [...shared.build, ...stepsIn(app.folder, needsBuild && scripts.run('build'))];
  const serve = { folder: direct ? app.folder : folder, command: withAssignments(process, direct ?? process.command) };
  return [{ ...shared, kind: 'declared', how: '', build, serve, env: { ...shared.env, ...usual[0]?.env } }];
}

async function memberFor(
  process: DeclaredProcess,
  part: StackFolder,
  source: string,
  isAlone: boolean,
): Promise<ProcessChoices> {
  const { app, stack } = part;
  const { name, role } = process;
  const { command } = programOf(process);
  const member = { ...part, name, worker: role !== 'server' };
  const usual = await stack.methods(app);
  if (stack.language !== 'node' && role === 'server' && stack.tool && (stack.tool.test(command) || name === 'web')) {
    const port = isAlone ? undefined : (process.port ?? (await ownPortOf(part)));
    return { ...member, methods: usual.map((method) => ({ ...method, port })) };
  }
  const isGivenPort = isAlone || role !== 'server' || /\$\{?PORT\b/.test(command);
  const port = (role === 'server' ? process.port : undefined) ?? (isGivenPort ? undefined : ('own' as const));
  const methods = await methodsAsDeclared(process, part, usual, isAlone);
  return { ...member, methods: methods.map((method) => ({ ...method, how: `as ${source} starts it`, port })) };
}

/** Whether a lone process is only what the table of stacks starts too, and with better flags. */
async function saysNothingNew(process: DeclaredProcess, { app, stack }: StackFolder): Promise<boolean> {
  const { command } = programOf(process);
  const isOwnTool = stack.tool?.test(command);
  if (isOwnTool && stack.language !== 'node') return true;
  if (stack.pagesOnly && /^(?:serve|http-server|live-server)\b/.test(command) && process.programs.length === 1)
    return true;
  const said = [process.assignments, process.command, isOwnTool && app.manifest.scripts[process.name]].join(' ');
  if (/(?:^|\s)(?!(?:NODE_ENV|PORT|HOST|BROWSER|CI)=)\w+=|--mode\b/.test(said)) return false;
  // Another script that runs the same file may set it up otherwise.
  const isStart = process.command === command && command === fromProgram(app.manifest.scripts.start ?? '');
  return isOwnTool || isStart || (await stack.methods(app)).some(({ serve }) => serve.command === process.command);
}

/** The processes of a declaration, if it is about this app and says more than its stack does. */
export async function declaredProcessSet(
  declaration: StartDeclaration,
  part: StackFolder,
  parts: StackFolder[],
): Promise<ProcessSet | undefined> {
  const { source, prepare, processes } = declaration;
  const main = mainOf(declaration, part);
  if (!main) return undefined;
  // The stack builds its scripts and styles once, where a developer has them watched.
  const isBuiltOnce = (each: DeclaredProcess) =>
    part.stack.tool &&
    part.stack.language !== 'node' &&
    programOf(each).folder === part.app.folder &&
    (each.role === 'watcher' || SERVES_PAGES.test(programOf(each).command));
  const others = processes.filter((each) => each !== main && !isBuiltOnce(each));
  const kept = others.filter((each) => !isTool(each));
  // A Procfile is written for the published app, whose settings may lead to real services.
  const isPublished = /^Procfile(?!\.)/.test(source) && (await part.stack.methods(part.app)).length > 0;
  const addsServer = part.stack.role === 'frontend' && /^(?:node|tsx)\b/.test(programOf(main).command);
  if (kept.length === 0 && isPublished && !addsServer) return undefined;
  if (kept.length === 0 && (await saysNothingNew(main, part))) return undefined;

  const isAlone = !kept.some(({ role }) => role === 'server');
  const members = [main, ...kept].map(async (each) => {
    const { folder } = programOf(each);
    const known = parts.find(({ app }) => app.folder === folder);
    const owner = known ?? { app: await AppFolder.at(folder, part.app.project), stack: nodeServer };
    return memberFor(each, owner, source, isAlone);
  });
  const [first, ...services] = (await Promise.all(members)) as [ProcessChoices, ...ProcessChoices[]];
  const steps = prepare.filter(({ command }) => !NO_PREPARATION.test(fromProgram(command)));
  const methods = first.methods.map((method) => ({ ...method, build: [...(method.build ?? []), ...steps] }));
  const tools = others.filter(isTool).map((each) => `\`${programOf(each).command}\``);
  return {
    origin: 'declared',
    main: { ...first, methods },
    services,
    remarks: tools.length > 0 ? [`Not started from ${source}: ${tools.join(', ')}.`] : [],
  };
}
