import { CANCELLED, type Defect, INTERRUPTED, TIMED_OUT } from '../core/defect.ts';
import type { Run } from '../core/run.ts';
import { QueueFolder } from '../store/queue-folder.ts';

const CANCEL_POLL_MS = 200;

/** Ends a run when its caller does, when any process cancels it, or at its deadline, and remembers which it was. */
export class RunStopper implements Disposable {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  /** Why the run was stopped, once it was. */
  defect?: Defect;
  readonly #release: () => void;

  constructor({ id, origin }: Run, workDir: string, outer: AbortSignal) {
    const interrupt = () => this.#stop(INTERRUPTED);
    const folder = new QueueFolder(workDir);
    const look = async () => {
      if (origin?.deadline && Date.now() >= Date.parse(origin.deadline)) this.#stop(TIMED_OUT);
      else if (await folder.has(id, 'cancel').catch(() => false)) this.#stop(CANCELLED);
    };
    const timer = setInterval(look, CANCEL_POLL_MS);
    outer.addEventListener('abort', interrupt);
    if (outer.aborted) interrupt();
    this.#release = () => {
      clearInterval(timer);
      outer.removeEventListener('abort', interrupt);
    };
  }

  #stop(defect: Defect): void {
    this.defect ??= defect;
    this.#controller.abort();
  }

  [Symbol.dispose](): void {
    this.#release();
  }
}
