import { OPERATIONS } from '../operations/table.ts';
import { type CliCommand, commandOf } from './command.ts';

/** The commands that do more than call one operation and print its result. */
const COMMANDS: Record<string, () => Promise<CliCommand | undefined>> = {
  verify: async () => (await import('./commands/verify.ts')).verifyCommand,
  run: async () => (await import('./commands/run.ts')).runCommand,
  show: async () => (await import('./commands/show.ts')).showCommand,
  status: async () => (await import('./commands/status.ts')).statusCommand,
  universe: async () => (await import('./commands/daemon.ts')).universeCommand,
  fix: async () => (await import('./commands/fix.ts')).fixCommand,
  init: async () => (await import('./commands/init.ts')).initCommand,
  setup: async () => (await import('./commands/setup.ts')).setupCommand,
  ui: async () => (await import('./commands/ui.ts')).uiCommand,
};

/** The help lists these last. */
const RARE_COMMANDS: typeof COMMANDS = {
  mcp: async () => (await import('./commands/mcp.ts')).mcpCommand,
  tools: async () => (await import('./commands/mcp.ts')).toolsCommand,
  hook: async () => (await import('./commands/hook.ts')).hookCommand,
  daemon: async () => (await import('./commands/daemon.ts')).daemonCommand,
  wait: async () => (await import('./commands/wait.ts')).waitCommand,
  cancel: async () => (await import('./commands/wait.ts')).cancelCommand,
  server: async () => (await import('./commands/team.ts')).serverCommand,
  worker: async () => (await import('./commands/team.ts')).workerCommand,
  start: async () => (await import('./commands/advice.ts')).startCommand,
  stop: async () => (await import('./commands/advice.ts')).stopCommand,
  logs: async () => (await import('./commands/advice.ts')).logsCommand,
  update: async () => (await import('./commands/advice.ts')).updateCommand,
};

/** The command of this name. For any other word it loads them all, to list them or to suggest one. */
export async function loadCommands(name = ''): Promise<Map<string, CliCommand>> {
  const operations = Object.entries(OPERATIONS).map(([one, load]) => [one, () => load().then(commandOf)] as const);
  const loaders = new Map([...Object.entries(COMMANDS), ...operations, ...Object.entries(RARE_COMMANDS)]);
  const named = await loaders.get(name)?.();
  if (named) return new Map([[name, named]]);
  const all = await Promise.all([...loaders].map(async ([one, load]) => [one, await load()] as const));
  return new Map(all.flatMap(([one, command]) => (command ? [[one, command]] : [])));
}
