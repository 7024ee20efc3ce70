import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../core/context.ts';
import { socketFolder, socketsIn } from './address.ts';
import { connect } from './connect.ts';
import { type DaemonMessage, type DaemonStatus, receive, send } from './protocol.ts';

const ANSWER_MS = 15_000;

/** Every order is answered with the daemon's status. The connection closes once a `stop` is carried out. */
export async function order(file: string, type: 'status' | 'retire' | 'stop'): Promise<DaemonStatus | undefined> {
  const socket = await connect(file);
  if (!socket) return undefined;
  let status: DaemonStatus | undefined;
  receive<DaemonMessage>(socket, (message) => {
    if (message.type === 'status') status = message.status;
  });
  send(socket, { type });
  await Promise.race([new Promise((closed) => socket.on('close', closed)), sleep(ANSWER_MS, null, { ref: false })]);
  socket.destroy();
  return status;
}

/** Gives an order to each of the user's daemons, of any installation, and lists those that answered. */
export async function orderAll(env: Environment, type: 'status' | 'stop'): Promise<DaemonStatus[]> {
  const folder = socketFolder(env);
  const answers = await Promise.all((folder ? socketsIn(folder) : []).map((file) => order(file, type)));
  return answers.filter((status) => status !== undefined);
}
