import type { Context } from '../core/context.ts';
import { DefectError, fromDefect } from '../core/defect.ts';
import { swallow } from '../host/debug-log.ts';
import type { Queue } from '../queue/queue.ts';
import { socketPath } from './address.ts';
import { connect, reachDaemon } from './connect.ts';
import { type ClientMessage, type DaemonMessage, receive, send } from './protocol.ts';
import { askDaemon } from './question.ts';

async function askRunningDaemon(message: ClientMessage, context: Context): Promise<DaemonMessage> {
  const socket = await reachDaemon(context.env).catch(swallow);
  if (!socket) {
    const hint = 'It needs a folder for its socket: set XDG_RUNTIME_DIR to a short path that you can write to.';
    throw new DefectError('queue_unavailable', 'The daemon that keeps the queue could not be started.', hint);
  }
  const answer = await askDaemon(socket, message, context);
  if (answer?.type === 'defect') throw fromDefect(answer.defect);
  if (answer) return answer;
  throw new DefectError('interrupted', 'The daemon ended before it had answered.', 'Run it again.');
}

/** The queue needs a process that stays, so it uses the daemon even where other commands are told not to. */
export const daemonQueue: Queue = {
  async submit(order, context) {
    const { cwd, env } = context;
    return ((await askRunningDaemon({ type: 'submit', cwd, env, order }, context)) as DaemonMessage & { type: 'taken' })
      .receipt;
  },

  async resume(context) {
    await askRunningDaemon({ type: 'resume', cwd: context.cwd, env: context.env }, context).catch((error) => {
      // A daemon that is leaving. Whoever waits asks again, and gets its successor.
      if (!(error instanceof DefectError && error.defect.code === 'interrupted')) throw error;
    });
  },

  cancel: async (id, context) => (await import('../queue/ending.ts')).cancelHere(id, context),
};

/** Waits behind the live requests of a running daemon. The place is kept until what is returned is disposed of. */
export async function proofTurn({ env, signal, emit }: Context): Promise<Disposable> {
  const file = socketPath(env);
  const socket = file ? await connect(file) : undefined;
  const leave = () => void socket?.destroy();
  if (socket) {
    const slow = setTimeout(
      () => emit({ type: 'notice', text: 'The proof waits for the requests in the queue.' }),
      1000,
    );
    signal.addEventListener('abort', leave);
    send(socket, { type: 'proof_turn', env });
    await new Promise((granted) => receive(socket.on('close', granted), granted));
    clearTimeout(slow);
    signal.removeEventListener('abort', leave);
  }
  return { [Symbol.dispose]: leave };
}
