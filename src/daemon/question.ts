import type { Socket } from 'node:net';
import type { Context } from '../core/context.ts';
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
