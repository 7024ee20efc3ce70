import type { CDPSession } from 'playwright-core';
import type { FunctionCounts, ServedCode } from '../../core/coverage.ts';
import { swallow } from '../../host/debug-log.ts';
import { watchAttributes } from './attribute-watch.ts';
import { type CoverageOutlet, RuleWatch } from './rule-watch.ts';

/** Stops a page that is about to go, in a world that it cannot see: its counts go with it. */
const HOLD_BEFORE_LEAVING = `if (self === top) addEventListener('beforeunload', function lookseeHold() { debugger; })`;

interface ScriptCounts {
  scriptId: string;
  url: string;
  functions: FunctionCounts[];
}

/** What the tabs of a session share. */
export interface SharedCoverage extends CoverageOutlet {
  tabs: Set<TabWatch>;
}

/** Counts what one tab runs, and which style rules it uses. */
export class TabWatch {
  readonly protocol: CDPSession;
  /** Absent if no style changed. */
  readonly rules?: RuleWatch;
  readonly #outlet: SharedCoverage;
  readonly #scripts = new Map<string, { url: string; served: Promise<ServedCode | undefined> }>();
  #counts = false;

  constructor(protocol: CDPSession, outlet: SharedCoverage) {
    this.protocol = protocol;
    this.#outlet = outlet;
    if (outlet.coverageSink.wants.styles) this.rules = new RuleWatch(protocol, outlet);
  }

  async isolate(): Promise<string> {
    return (await this.protocol.send('Runtime.getIsolateId')).id;
  }

  /** A tab that shares its process with another is counted there. One that is `late` has already run some code. */
  async start({ sharesProcess, late }: { sharesProcess: boolean; late: boolean }): Promise<void> {
    const { protocol } = this;
    const { coverageSink, files } = this.#outlet;
    const { scripts } = coverageSink.wants;
    this.#counts = scripts && !sharesProcess;
    protocol.on('Debugger.scriptParsed', (event) => {
      const read = async () =>
        (await protocol.send('Debugger.getScriptSource', { scriptId: event.scriptId })).scriptSource;
      const served = scripts ? files.script(event, read) : undefined;
      if (served) this.#scripts.set(event.scriptId, { url: event.url, served });
    });
    protocol.on('Debugger.paused', async ({ callFrames }) => {
      if (callFrames[0]?.functionName === 'lookseeHold') await this.take().catch(() => coverageSink.lost?.());
      await protocol.send('Debugger.resume').catch(swallow);
    });
    const hold = { source: HOLD_BEFORE_LEAVING, worldName: 'looksee-coverage', runImmediately: true };
    const [earlier] = await Promise.all([
      late && this.#counts ? protocol.send('Profiler.getBestEffortCoverage') : undefined,
      this.#counts && protocol.send('Profiler.enable'),
      this.#counts && protocol.send('Profiler.startPreciseCoverage', { callCount: true, detailed: true }),
      protocol.send('Debugger.enable'),
      protocol.send('Page.enable'),
      protocol.send('Page.addScriptToEvaluateOnNewDocument', hold),
      this.rules?.start(),
      watchAttributes(protocol, coverageSink),
    ]);
    this.#tell(earlier?.result ?? []);
  }

  #tell(counted: ScriptCounts[]): void {
    const { coverageSink, tabs, defer } = this.#outlet;
    for (const { scriptId, url, functions } of counted) {
      const script = [this, ...tabs].map((tab) => tab.#scripts.get(scriptId)).find((one) => one?.url === url)?.served;
      if (script) defer(script.then((served) => served && coverageSink.script(served, functions, 'browser')));
    }
  }

  /** Passes on what has run since the last time. */
  async take(): Promise<void> {
    const counting = this.#counts ? this.protocol.send('Profiler.takePreciseCoverage') : undefined;
    await Promise.all([counting?.then(({ result }) => this.#tell(result)), this.rules?.take()]);
  }
}
