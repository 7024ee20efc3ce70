import path from 'node:path';
import type { Environment } from '../../../core/context.ts';
import { escapeRegExp } from '../../../core/text.ts';
import { assignmentsOf, fromProgram, inBackground, shellWords } from '../command-line.ts';
import { readManifest } from '../manifest.ts';
import { packageManagerOf } from '../package-manager.ts';
import { programsRunBy, scriptCall, stepsOfLine } from '../script-calls.ts';
import { workspaceAround } from '../workspace.ts';
import { type DeclaredProcess, portIn, type ShellLine, type StartDeclaration } from './declaration.ts';

type FoundProcesses = Omit<StartDeclaration, 'source'>;

const WORKER =
  /\b(?:celery|sidekiq|resque|rq|rqworker|qcluster|huey)\b|queue:(?:work|listen)|\b(?:worker|consumer|scheduler|cron|job|clock)s?\b(?<!--workers?)/i;
const ROLES: [DeclaredProcess['role'], RegExp][] = [
  [
    'tool',
    /^(?:docker|podman|stripe|ngrok|open|opn|open-cli|xdg-open|wait-on|electron|jest|vitest|mocha|cypress|playwright|eslint|stylelint|livereload|browser-sync .*--proxy|mongod|redis-server|postgres|pg_ctl|mysqld|mailhog|maildev|mailpit|echo|tail|sleep)\b|\b(?:prisma|drizzle-kit) studio|--noEmit|artisan pail/,
  ],
  [
    'watcher',
    /^(?:tsc(?!-watch)|vue-tsc|tsup|swc|babel(?!-)|tailwind(?:css)?|@tailwindcss\/cli|sass|node-sass|postcss|lessc|rollup|esbuild|chokidar|onchange|cpx|watchify|graphql-codegen|relay-compiler|webpack(?![- ](?:dev-)?serve)|parcel watch|vite build|ng build)\b|\b\w+:watch\b/,
  ],
  ['worker', WORKER],
];
/** The options of `concurrently` that take a value. */
const TAKES_VALUE =
  /^(?:-[ncpsltm]|--(?:names|name-separator|prefix(?:-colors|-length)?|success|timestamp-format|max-processes|restart-(?:tries|after)|hide|default-input-target|kill-signal|teardown))$/;
const DEEPEST = 5;

async function scriptsLike(folder: string, pattern: string): Promise<string[]> {
  if (!pattern.includes('*')) return [pattern];
  const shape = new RegExp(`^${pattern.split(/\*+/).map(escapeRegExp).join('.*')}$`);
  return Object.keys((await readManifest(folder)).scripts).filter((name) => shape.test(name));
}

/** The commands that `concurrently` or `npm-run-all` runs in turn, and then at once; undefined for another program. */
async function runTogether(line: ShellLine): Promise<{ first: string[]; together: string[] } | undefined> {
  const [program = '', ...words] = shellWords(fromProgram(line.command).replace(/^(?:yarn|pnpm) /, ''));
  const scripts = async (pattern: string) => (await scriptsLike(line.folder, pattern)).map((name) => `npm run ${name}`);
  if (/^conc(?:urrently)?$/.test(program)) {
    const given = words.filter((each, at) => !each.startsWith('-') && !TAKES_VALUE.test(words[at - 1] ?? ''));
    const expanded = given.map((each) => {
      const shortcut = /^(?:npm|yarn|pnpm|bun):(.*)/.exec(each)?.[1];
      return shortcut ? scripts(shortcut) : [each];
    });
    return { first: [], together: (await Promise.all(expanded)).flat() };
  }
  if (!/^(?:npm-run-all2?|run-p)$/.test(program)) return undefined;
  const from = program === 'run-p' ? 0 : words.findIndex((each) => /^(?:-\w*p\w*|--parallel)$/.test(each));
  const named = async (list: string[]) =>
    (await Promise.all(list.filter((each) => !each.startsWith('-')).map(scripts))).flat();
  return from < 0 ? undefined : { first: await named(words.slice(0, from)), together: await named(words.slice(from)) };
}

/** A line that only calls a script is rewritten for the package manager that its package really has. */
async function withOwnManager(line: ShellLine, env: Environment): Promise<ShellLine> {
  const [only, ...more] = stepsOfLine(line);
  if (!only || more.length > 0) return line;
  const call = await scriptCall(only);
  if (!call) return { ...line, ...only };
  const { folder, script, flags } = call;
  const manager = await packageManagerOf((await workspaceAround(folder)).root, env);
  const quoted = flags.map((flag) => (/^[\w@%+=:,./$-]+$/.test(flag) ? flag : JSON.stringify(flag)));
  const assignments = (line.assignments ?? '') + assignmentsOf(only.command);
  return { ...line, name: line.name ?? script, folder, command: manager.run(script, quoted.join(' ')), assignments };
}

async function oneProcess(given: ShellLine, env: Environment): Promise<DeclaredProcess> {
  const [line, programs] = await Promise.all([withOwnManager(given, env), programsRunBy(given)]);
  const last = programs.at(-1) ?? line;
  const isElsewhere = last.folder !== given.folder && !given.name;
  const name = isElsewhere ? path.basename(last.folder) : (line.name ?? last.command.split(' ')[0] ?? '');
  const byProgram = ROLES.find(([, shape]) => shape.test(last.command))?.[0];
  const role = given.name === 'web' ? 'server' : (byProgram ?? (WORKER.test(name) ? 'worker' : 'server'));
  const port = line.port ?? portIn(`${line.assignments} ${line.command} ${last.command}`);
  return { ...line, name, programs, role, port };
}

/** The processes that a line starts: several, where it runs them at once, itself or through a script. */
export async function processesOf(line: ShellLine, env: Environment, depth = 0): Promise<FoundProcesses> {
  const steps = stepsOfLine(line);
  const last = steps.pop() ?? line;
  const assignments = (line.assignments ?? '') + assignmentsOf(last.command);
  async function all(lines: ShellLine[], before: ShellLine[] = []): Promise<FoundProcesses> {
    const found = await Promise.all(lines.map((each) => processesOf(each, env, depth + 1)));
    const own = await Promise.all(before.map((each) => withOwnManager(each, env)));
    const prepare = own.map(({ folder, command, assignments = '' }) => ({ folder, command: assignments + command }));
    return {
      prepare: [...prepare, ...found.flatMap((each) => each.prepare)],
      processes: found.flatMap((each) => each.processes),
    };
  }

  if (depth < DEEPEST) {
    const jobs = inBackground(line.command);
    const jobOf = (command: string) => ({ folder: line.folder, command, assignments: line.assignments });
    if (jobs.length > 1) return all(jobs.map(jobOf));
    const runner = await runTogether(last);
    const lineOf = (command: string) => ({ folder: last.folder, command, assignments });
    if (runner) return all(runner.together.map(lineOf), [...steps, ...runner.first.map(lineOf)]);
    const call = await scriptCall(last);
    if (call) {
      const hasHook = (await readManifest(call.folder)).scripts[`pre${call.script}`];
      const hook = hasHook ? [{ folder: call.folder, command: `npm run pre${call.script}` }] : [];
      const inner = await all([{ folder: call.folder, command: call.text, assignments }], [...steps, ...hook]);
      if (inner.processes.length > 1) return inner;
    }
  }
  return { prepare: [], processes: [await oneProcess(line, env)] };
}
