import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { describeEvent, type RunEvent } from '../../core/context.ts';
import { type Defect, DefectError, toDefect } from '../../core/defect.ts';
import type { Proposal, ProposalAnswer, SetupGates, SetupReview } from '../../operations/setup/gates.ts';
import { setUp } from '../../operations/setup/guarded.ts';
import { NOTE_FORMS } from '../../operations/setup/notes.ts';
import type { SetupResult } from '../../operations/setup.ts';
import type { Services } from '../../pipeline/services.ts';

export type SetupState =
  | { at: 'working'; doing: string }
  | { at: 'proposal'; gate: string; proposal: Proposal; note_forms: string }
  | { at: 'review'; gate: string; review: SetupReview }
  | { at: 'done'; result: SetupResult }
  | { at: 'failed'; defect: Defect };

export const gateAnswerSchema = z.strictObject({
  /** Names what was on show, so that a page that has fallen behind approves nothing else. */
  gate: z.string(),
  answer: z.discriminatedUnion('decision', [
    z.strictObject({ decision: z.enum(['approve', 'draft', 'reject']) }),
    z.strictObject({ decision: z.literal('subset'), steps: z.array(z.string()) }),
    z.strictObject({ decision: z.literal('note'), note: z.string() }),
  ]),
});

/** One `looksee setup`, whose two gates wait for an answer from the page. */
export class SetupSession {
  state: SetupState = { at: 'working', doing: 'Inspecting the project' };
  /** Resolves once it has ended and cleaned up. */
  readonly ended: Promise<void>;
  readonly #stop = new AbortController();
  #reply?: (answer: ProposalAnswer) => void;

  constructor(services: Services) {
    const signal = AbortSignal.any([services.signal, this.#stop.signal]);
    signal.addEventListener('abort', () => this.#reply?.({ decision: 'reject' }));
    const ask = (state: SetupState) =>
      new Promise<ProposalAnswer>((resolve) => {
        signal.throwIfAborted();
        [this.state, this.#reply] = [state, resolve];
      });
    const emit = (event: RunEvent) => {
      if (this.state.at === 'working') this.state = { at: 'working', doing: describeEvent(event) ?? this.state.doing };
    };
    const gates: SetupGates = {
      proposal: (proposal) => ask({ at: 'proposal', gate: randomUUID(), proposal, note_forms: NOTE_FORMS }),
      review: async (review) => (await ask({ at: 'review', gate: randomUUID(), review })).decision === 'approve',
    };
    this.ended = setUp(gates, {}, { ...services, signal, emit }).then(
      (result) => {
        this.state = { at: 'done', result };
      },
      (error) => {
        this.state = { at: 'failed', defect: toDefect(error) };
      },
    );
  }

  get hasEnded(): boolean {
    return this.state.at === 'done' || this.state.at === 'failed';
  }

  answer({ gate, answer }: z.infer<typeof gateAnswerSchema>): void {
    if (!('gate' in this.state) || this.state.gate !== gate) {
      throw new DefectError('setup_failed', 'That question has been answered already.', 'Look at what is asked now.');
    }
    const proves = this.state.at === 'proposal' && (answer.decision === 'approve' || answer.decision === 'subset');
    this.state = { at: 'working', doing: proves ? 'Proving the run-book in a clean checkout' : 'Taking your answer' };
    this.#reply?.(answer);
  }

  stop(): Promise<void> {
    this.#stop.abort();
    return this.ended;
  }
}
