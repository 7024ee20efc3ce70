import type { Socket } from 'node:net';
import type { Context } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import type { UniverseHost } from '../core/universe.ts';
import { socketFolder, socketsIn } from './address.ts';
import { connect, reachDaemon } from './connect.ts';
import { type ClientMessage, type DaemonMessage, receive, send } from './protocol.ts';

/** Passes on the daemon's events, and resolves to its answer; to undefined if it hangs up without one. */
async function ask(socket: Socket, request: ClientMessage, { signal, emit }: Context) {
  let answer: DaemonMessage | undefined;
  const hangUp = () => socket.destroy();
  receive<DaemonMessage>(socket, (message) => {
    if (message.type === 'event') return emit(message.event);
    answer = message;
    hangUp();
  });
  signal.addEventListener('abort', hangUp);
  if (signal.aborted) hangUp();
  else send(socket, request);
  await new Promise((closed) => socket.on('close', closed));
  signal.removeEventListener('abort', hangUp);
  signal.throwIfAborted();
  return answer;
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
    const answer = await ask(socket, { type: 'open_universe', cwd, env, spec }, context);
    if (answer?.type === 'universe') return { origin: answer.origin, reused: answer.reused };
    if (answer?.type === 'defect') throw new DefectError(answer.defect.code, answer.defect.message, answer.defect.hint);
    throw new DefectError('interrupted', 'The daemon ended before the universe had started.', 'Run it again.');
  },

  async stop(context, idPrefix) {
    const folder = socketFolder(context.env);
    // Another shell's variables may have led to another daemon.
    const counts = (folder ? socketsIn(folder) : []).map(async (file) => {
      const socket = await connect(file);
      const answer = socket && (await ask(socket, { type: 'stop_universes', cwd: context.cwd, idPrefix }, context));
      return answer?.type === 'stopped' ? answer.count : 0;
    });
    return (await Promise.all(counts)).reduce((sum, count) => sum + count, 0);
  },
};
