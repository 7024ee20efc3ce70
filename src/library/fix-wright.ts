import { EventEmitter } from 'node:events';
import fs from 'node:fs/promises';
import path from 'node:path';
import { BrowserPool } from '../browser/launch/pool.ts';
import { checkInput } from '../config/check-input.ts';
import { type Attempt, type FailureAnalysis, isAccepted } from '../core/attempt.ts';
import type { FailureCase } from '../core/failure-case.ts';
import type { FixResult } from '../core/fix.ts';
import { type FixSettings, fixSettingsSchema } from '../core/fix-options.ts';
import type { AgentEvent, EditInfo, VerbosityLevel } from '../repair/agent/events.ts';
import type { FixStage } from '../repair/fix/attempt-fix.ts';
import type { FixChoices } from '../repair/fix/fixing.ts';
import type { AgentFixerEvents, ProposedFix } from './agent-fixer.ts';
import { checkVerbosity, isHeardAt } from './verbosity.ts';

export interface FixWrightConfig
  extends FixSettings,
    Pick<FixChoices, 'pr' | 'pushSnapshot' | 'allowExpectationChanges'> {
  ai?: FixSettings['ai'] & { apiKey?: string };
  github?: FixSettings['github'] & { token?: string };
  /** The project's folder; the process's own by default. */
  workDir?: string;
  /** `verbose` by default. */
  verbosity?: VerbosityLevel;
}

export interface FixAttempt {
  attemptNumber: number;
  failureCase: FailureCase;
  status: 'start' | 'analyzing' | 'fixing' | 'validating' | 'success' | 'failed' | 'regression';
  analysis?: FailureAnalysis;
  proposedFix?: ProposedFix;
  /** With `success`: it passed only on a retry. */
  flaky?: boolean;
  error?: string;
}

type AttemptEvents = { [Status in FixAttempt['status'] as `attempt:${Status}`]: [attempt: FixAttempt] };

export interface FixWrightEvents extends AgentFixerEvents, AttemptEvents {
  'pr:created': [url: string];
  'case:complete': [result: FixResult];
}

/** Takes failure cases through the whole loop, as `looksee fix --from` does. */
export class FixWright extends EventEmitter<FixWrightEvents> {
  readonly #config: FixWrightConfig;
  readonly #settings: FixSettings;
  readonly #verbosity: VerbosityLevel;
  #source?: { folder: string; watch: boolean };
  #running?: { interruption: AbortController; ended: Promise<unknown> };
  /** The attempt that is under way, and its edits. */
  #current?: FixAttempt;
  #edits: EditInfo[] = [];

  constructor(config: FixWrightConfig = {}) {
    super();
    this.#config = config;
    this.#settings = checkInput('fix', fixSettingsSchema, config);
    this.#verbosity = checkVerbosity(config.verbosity ?? 'verbose');
  }

  /** New cases are taken until `stop`. Only with `watch` does waiting for them keep the process alive. */
  useFileSource(folder: string, { watch = false } = {}): this {
    this.#source = { folder: path.resolve(folder), watch };
    return this;
  }

  /** Resolves once the cases that are there now have been dealt with. */
  async start(): Promise<FixResult[]> {
    if (!this.#source) throw new Error('There is no source of failure cases: call useFileSource first.');
    if (this.#running) throw new Error('It is running already: call stop first.');
    const interruption = new AbortController();
    const results: FixResult[] = [];
    const source = this.#source;
    await new Promise<void>((drained, reject) => {
      const ended = this.#work(source, interruption.signal, results, drained).catch((error) => {
        if (interruption.signal.aborted) return drained();
        this.#running = undefined;
        this.emit('agent:error', error);
        reject(error);
      });
      this.#running = { interruption, ended };
    });
    return [...results];
  }

  /** Breaks off the attempt that is under way, which the next start takes up. A fix that is proven is seen through. */
  async stop(): Promise<void> {
    const running = this.#running;
    running?.interruption.abort();
    await running?.ended;
    this.#running = undefined;
  }

  async #work(
    { folder, watch }: { folder: string; watch: boolean },
    signal: AbortSignal,
    results: FixResult[],
    drained: () => void,
  ) {
    const { openFixing } = await import('../repair/fix/fixing.ts');
    const { CaseSource } = await import('../repair/cases/fix-cases.ts');
    const { ai, github, workDir = '.', pr, pushSnapshot, allowExpectationChanges } = this.#config;
    const env = {
      ...process.env,
      ANTHROPIC_API_KEY: ai?.apiKey || process.env.ANTHROPIC_API_KEY,
      GITHUB_TOKEN: github?.token || process.env.GITHUB_TOKEN,
    };
    await using browsers = new BrowserPool();
    const fixing = await openFixing(
      { cwd: path.resolve(workDir), env, signal, browsers, emit() {} },
      {
        pr,
        pushSnapshot,
        allowExpectationChanges,
        settings: this.#settings,
        home: process.cwd(),
        onStage: (stage, attempt, { failureCase }) => this.#onStage(stage, attempt, failureCase),
        onAgent: (event) => this.#onAgent(event),
        onPullRequest: (url) => this.emit('pr:created', url),
      },
    );
    await fs.mkdir(folder, { recursive: true });
    const source = new CaseSource(fixing, folder);
    for await (const result of source.drain()) results.push(this.#onResult(result));
    drained();
    for await (const result of source.watch({ ref: watch })) this.#onResult(result);
  }

  #onAgent(event: AgentEvent): void {
    if (event[0] === 'agent:edit') this.#edits.push(event[1]);
    if (isHeardAt(this.#verbosity, event)) (this as EventEmitter).emit(event[0], ...event.slice(1));
  }

  #onStage(stage: FixStage, attempt: Attempt, failureCase: FailureCase): void {
    const { number, analysis, summary, outcome, feedback, error, costUsd, durationMs } = attempt;
    if (stage === 'start') this.#edits = [];
    const edits = this.#edits;
    const proposedFix = summary === undefined ? undefined : { explanation: summary, edits };
    if (stage === 'validating') {
      const success = !error && edits.length > 0;
      this.emit('agent:complete', {
        success,
        analysis,
        proposedFix,
        error,
        edits,
        totalCostUsd: costUsd,
        duration: durationMs,
      });
    }
    const judged = isAccepted(attempt) ? 'success' : outcome === 'regression' ? outcome : 'failed';
    const status = stage === 'judged' ? judged : stage;
    const ending = stage === 'judged' && (isAccepted(attempt) ? { flaky: outcome === 'flaky' } : { error: feedback });
    const told: FixAttempt = { attemptNumber: number, failureCase, status, analysis, proposedFix, ...ending };
    this.#current = stage === 'judged' ? undefined : told;
    this.emit(`attempt:${status}`, told);
    if (stage === 'analyzing') this.emit('agent:start');
  }

  #onResult(result: FixResult): FixResult {
    if (result.defect) this.emit('agent:error', new Error(result.message));
    if (this.#current) this.emit('attempt:failed', { ...this.#current, status: 'failed', error: result.message });
    this.#current = undefined;
    this.emit('case:complete', result);
    return result;
  }
}
