import type { AppFolder } from '../app-folder.ts';
import { commandsOf, fromProgram, shellWords } from '../command-line.ts';
import { type DeclaredLines, portIn, type ShellLine, type StartDeclaration } from './declaration.ts';
import { playwrightServers } from './playwright.ts';
import { processesOf } from './processes.ts';

const STARTING_SCRIPT =
  /^(?:start|dev|develop|serve|both|all|fullstack|(?:start|dev)[:-](?:dev|all|both|full\w*|local))$/;
const IS_ADDRESS = /^(?:\d+|:\d+.*|(?:https?|tcp)(?:-get)?:.*|localhost:.*|127\.0\.0\.1:.*)$/;

function startingScripts({ folder, manifest }: AppFolder): DeclaredLines[] {
  const names = Object.keys(manifest.scripts).filter((name) => STARTING_SCRIPT.test(name));
  // `start` most often does without the programs that watch files.
  return [...new Set([...names.filter((name) => name === 'start'), ...names])].map((name) => ({
    source: `the script "${name}"`,
    lines: [{ folder, command: `npm run ${name}` }],
    ifSeveral: true,
  }));
}

/** `start-server-and-test [SERVER] ADDRESS [SERVER ADDRESS] [TEST]` */
function startServerAndTest({ folder, manifest }: AppFolder): DeclaredLines[] {
  return Object.entries(manifest.scripts).flatMap(([name, script]) => {
    const command = commandsOf(script)
      .map(fromProgram)
      .find((each) => /^(?:start-server-and-test|start-test|server-test) /.test(each));
    const words = shellWords(command ?? '')
      .slice(1)
      .filter((each) => !each.startsWith('--'));
    const lines = words.flatMap((address, at): ShellLine[] => {
      if (!IS_ADDRESS.test(address)) return [];
      const server = words[at - 1] ?? 'start';
      const command = server in manifest.scripts ? `npm run ${server}` : server;
      return [{ folder, command, port: portIn(address.replace(/^\d+$/, ':$&')) }];
    });
    return lines.length > 0 ? { source: `start-server-and-test in the script "${name}"`, lines } : [];
  });
}

async function procfile(app: AppFolder): Promise<DeclaredLines[]> {
  const source = await app.first('Procfile.dev', 'Procfile');
  const entries = [...(await app.text(source ?? '')).matchAll(/^([\w-]+):[ \t]*(\S.*)/gm)];
  const lines = entries.flatMap(([, name, command = '']) =>
    name === 'release' ? [] : { folder: app.folder, command, name },
  );
  return source ? [{ source, lines }] : [];
}

/** The target of a Makefile that serves. One that needs containers or root is passed over. */
async function makeTarget(app: AppFolder): Promise<DeclaredLines[]> {
  const targets = (await app.text('Makefile')).matchAll(
    /^(run|serve|server|dev|start|runserver):.*\r?\n((?:\t.*\r?\n?)+)/gm,
  );
  const [, name] =
    [...targets].find(
      ([whole]) => /serve|http|port|listen/i.test(whole) && !/docker|podman|sudo|kube|compose/i.test(whole),
    ) ?? [];
  const lines = [{ folder: app.folder, command: `make ${name}`, name: 'web' }];
  return name ? [{ source: `the Makefile's target "${name}"`, lines }] : [];
}

/** What a folder says of how it is started, the most telling first. Its Makefile counts only if it is asked for. */
export async function declarationsOf(app: AppFolder, { withMakefile = false } = {}): Promise<StartDeclaration[]> {
  const readings: DeclaredLines[] = [
    ...startingScripts(app),
    ...(await playwrightServers(app)),
    ...(await procfile(app)),
    ...startServerAndTest(app),
    ...(withMakefile ? await makeTarget(app) : []),
  ];
  const declarations = readings.map(async ({ source, lines, ifSeveral }) => {
    const found = await Promise.all(lines.map((line) => processesOf(line, app.project.env)));
    const processes = found.flatMap((each) => each.processes);
    const lasting = processes.filter(({ role }) => role === 'server' || role === 'worker');
    if (!lasting.some(({ role }) => role === 'server') || (ifSeveral && lasting.length < 2)) return [];
    const place = app.place ? ` in ${app.place}` : '';
    return { source: source + place, prepare: found.flatMap(({ prepare }) => prepare), processes };
  });
  return (await Promise.all(declarations)).flat();
}
