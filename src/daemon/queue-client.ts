import type { Context } from '../core/context.ts';
import { DefectError } from '../core/defect.ts';
import type { Queue } from '../queue/queue.ts';
import { socketPath } from './address.ts';
import { connect } from './connect.ts';
import { receive, send } from './protocol.ts';
import { askOwnDaemon } from './question.ts';

const NO_QUEUE = {
  code: 'queue_unavailable',
  message: 'The daemon that keeps the queue could not be started.',
} as const;

/** The queue needs a process that stays, so it uses the daemon even where other commands are told not to. */
export const daemonQueue: Queue = {
  async submit(order, context) {
    const { cwd, env } = context;
    const answer = await askOwnDaemon({ type: 'submit', cwd, env, order }, context, NO_QUEUE);
    if (answer?.type === 'taken') return answer.receipt;
    throw new DefectError('interrupted', 'The daemon ended before it had answered.', 'Run it again.');
  },

  async resume(context) {
    // A daemon that is leaving gives no answer. Whoever waits asks again, and gets its successor.
    await askOwnDaemon({ type: 'resume', cwd: context.cwd, env: context.env }, context, NO_QUEUE);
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
