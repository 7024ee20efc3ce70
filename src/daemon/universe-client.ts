import type { Context } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import type { UniverseHost } from '../core/universe.ts';
import { socketFolder, socketsIn } from './address.ts';
import { connect } from './connect.ts';
import type { ClientMessage, DaemonMessage } from './protocol.ts';
import { askDaemon, askOwnDaemon } from './question.ts';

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
    const absent = {
      code: 'start_failed',
      message: 'The daemon that keeps a universe alive could not be started.',
    } as const;
    const answer = await askOwnDaemon({ type: 'open_universe', cwd, env, spec }, context, absent);
    if (answer?.type === 'universe') return { origin: answer.origin, reused: answer.reused };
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
