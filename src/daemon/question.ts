import type { Socket } from 'node:net';
import type { Context } from '../core/context.ts';
import { type Defect, fromDefect } from '../core/defect.ts';
import { swallow } from '../host/debug-log.ts';
import { reachDaemon } from './connect.ts';
import { type ClientMessage, type DaemonMessage, receive, send } from './protocol.ts';

/** Passes on the daemon's events, and resolves to its answer; to undefined if it hangs up without one. */
export async function askDaemon(
  socket: Socket,
  request: ClientMessage,
  { signal, emit }: Context,
): Promise<DaemonMessage | undefined> {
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

/** Asks this build's daemon, which is started if need be. A defect that it answers with is thrown. */
export async function askOwnDaemon(request: ClientMessage, context: Context, absent: Omit<Defect, 'hint'>) {
  const socket = await reachDaemon(context.env).catch(swallow);
  const hint = 'It needs a folder for its socket: set XDG_RUNTIME_DIR to a short path that you can write to.';
  if (!socket) throw fromDefect({ ...absent, hint });
  const answer = await askDaemon(socket, request, context);
  if (answer?.type === 'defect') throw fromDefect(answer.defect);
  return answer;
}
