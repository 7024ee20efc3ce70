import type { CDPSession } from 'playwright-core';
import type { FunctionCounts, Served, Witness } from '../../core/coverage.ts';
import type { ServedFiles } from './served-files.ts';

/** Stops a page that is about to go, in a world that it cannot see: its counts go with it. */
const HOLD_BEFORE_LEAVING = `if (self === top) addEventListener('beforeunload', function lookseeHold() { debugger; })`;

interface Counted {
  scriptId: string;
  url: string;
  functions: FunctionCounts[];
}

/** What the tabs of a session share. */
export interface Watching {
  witness: Witness;
  files: ServedFiles;
  tabs: Set<TabWatch>;
  /** Takes work that must be done before the counts are read. */
  defer(work: Promise<unknown>): void;
}

/** Counts what one tab runs, and which style rules it uses. */
export class TabWatch {
  readonly protocol: CDPSession;
  readonly #watching: Watching;
  readonly #scripts = new Map<string, { url: string; served: Promise<Served | undefined> }>();
  readonly #sheets = new Map<string, Promise<Served | undefined>>();
  #counts = false;

  constructor(protocol: CDPSession, watching: Watching) {
    this.protocol = protocol;
    this.#watching = watching;
  }

  async isolate(): Promise<string> {
    return (await this.protocol.send('Runtime.getIsolateId')).id;
  }

  /** A tab that shares its process with another is counted there. One that is `late` has already run some code. */
  async start({ sharesProcess = false, late = false } = {}): Promise<void> {
    const { protocol } = this;
    const { witness, files } = this.#watching;
    const { scripts, styles } = witness.wants;
    this.#counts = scripts && !sharesProcess;
    protocol.on('Debugger.scriptParsed', (event) => {
      const read = async () =>
        (await protocol.send('Debugger.getScriptSource', { scriptId: event.scriptId })).scriptSource;
      const served = scripts ? files.script(event, read) : undefined;
      if (served) this.#scripts.set(event.scriptId, { url: event.url, served });
    });
    protocol.on('CSS.styleSheetAdded', ({ header }) => {
      const { styleSheetId } = header;
      const read = async () => (await protocol.send('CSS.getStyleSheetText', { styleSheetId })).text;
      if (header.origin === 'regular') this.#sheets.set(styleSheetId, files.sheet(header, read));
    });
    protocol.on('Debugger.paused', async ({ callFrames }) => {
      if (callFrames[0]?.functionName === 'lookseeHold') await this.take().catch(() => {});
      await protocol.send('Debugger.resume').catch(() => {});
    });
    const hold = { source: HOLD_BEFORE_LEAVING, worldName: 'looksee-coverage', runImmediately: true };
    const [earlier] = await Promise.all([
      late && this.#counts ? protocol.send('Profiler.getBestEffortCoverage') : undefined,
      this.#counts && protocol.send('Profiler.enable'),
      this.#counts && protocol.send('Profiler.startPreciseCoverage', { callCount: true, detailed: true }),
      protocol.send('Debugger.enable'),
      protocol.send('Page.enable'),
      protocol.send('Page.addScriptToEvaluateOnNewDocument', hold),
      ...(styles ? (['DOM.enable', 'CSS.enable', 'CSS.startRuleUsageTracking'] as const) : []).map((one) =>
        protocol.send(one),
      ),
    ]);
    this.#tell(earlier?.result ?? []);
  }

  scriptOf(scriptId: string, url?: string): Promise<Served | undefined> | undefined {
    const script = this.#scripts.get(scriptId);
    return url === undefined || script?.url === url ? script?.served : undefined;
  }

  #tell(counted: Counted[]): void {
    const { witness, tabs, defer } = this.#watching;
    for (const { scriptId, url, functions } of counted) {
      const script = [this, ...tabs].map((tab) => tab.scriptOf(scriptId, url)).find(Boolean);
      if (script) defer(script.then((served) => served && witness.script(served, functions, 'browser')));
    }
  }

  async forgetRules(): Promise<void> {
    await this.protocol.send('CSS.takeCoverageDelta');
  }

  /** Passes on what has run since the last time. */
  async take(): Promise<void> {
    const { protocol } = this;
    const { witness, defer } = this.#watching;
    const [scripts, rules] = await Promise.all([
      this.#counts ? protocol.send('Profiler.takePreciseCoverage') : undefined,
      witness.wants.styles ? protocol.send('CSS.takeCoverageDelta') : undefined,
    ]);
    this.#tell(scripts?.result ?? []);
    for (const [id, sheet] of this.#sheets) {
      const used = (rules?.coverage ?? []).filter((rule) => rule.styleSheetId === id && rule.used);
      const starts = used.map(({ startOffset }) => startOffset);
      defer(sheet.then((served) => served && witness.sheet(served, starts)));
    }
  }
}
