import type { Context } from '../core/context.ts';
import { DefectError, fromDefect } from '../core/defect.ts';
import type { UniverseHost } from '../core/universe.ts';
import { socketFolder, socketsIn } from './address.ts';
import { connect, reachDaemon } from './connect.ts';
import type { ClientMessage, DaemonMessage } from './protocol.ts';
import { askDaemon } from './question.ts';

/** Another shell's variables may have led to another daemon, so each one is asked. */
function askAll(request: ClientMessage, context: Context): Promise<(DaemonMessage | undefined)[]> {
  const folder = socketFolder(context.env);
  const answers = (folder ? socketsIn(folder) : []).map(async (file) => {
    const socket = await connect(file);
    return socket && askDaemon(socket, request, context);
  });
  return Promise.all(answers);
}

/** Universes need a process that stays, so they use the daemon even where other commands are told not to. */
export const daemonUniverses: UniverseHost = {
  async open(context, spec) {
    const { cwd, env } = context;
    const socket = await reachDaemon(env);
    if (!socket) {
      const hint = 'It needs a folder for its socket: set XDG_RUNTIME_DIR to a short path that you can write to.';
      throw new DefectError('start_failed', 'The daemon that keeps a universe alive could not be started.', hint);
    }
    const answer = await askDaemon(socket, { type: 'open_universe', cwd, env, spec }, context);
    if (answer?.type === 'universe') return { origin: answer.origin, reused: answer.reused };
    if (answer?.type === 'defect') throw fromDefect(answer.defect);
    throw new DefectError('interrupted', 'The daemon ended before the universe had started.', 'Run it again.');
  },

  async stop(context, idPrefix) {
    const answers = await askAll({ type: 'stop_universes', cwd: context.cwd, idPrefix }, context);
    return answers.reduce((sum, answer) => sum + (answer?.type === 'stopped' ? answer.count : 0), 0);
  },

  async list(context) {
    const answers = await askAll({ type: 'list_universes', cwd: context.cwd }, context);
    return answers.flatMap((answer) => (answer?.type === 'universes' ? answer.universes : []));
  },
};
