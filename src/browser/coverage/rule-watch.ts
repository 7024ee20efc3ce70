import type { CDPSession } from 'playwright-core';
import type { CoverageSink, ServedCode } from '../../core/coverage.ts';
import type { ServedFiles } from './served-files.ts';

/** Where the tabs of a session send what they learn. */
export interface CoverageOutlet {
  coverageSink: CoverageSink;
  files: ServedFiles;
  /** Takes work that must be done before the counts are read. */
  defer(work: Promise<unknown>): void;
}

interface WatchedSheet {
  served: Promise<ServedCode | undefined>;
  /** The starts of the rules that have matched only elements that were not drawn. */
  hidden: number[];
}

const PSEUDO_ELEMENT = /::[\w-]+(?:\([^)]*\))?|:(?:before|after)\b/g;

/** For each rule, whether an element that it matches is drawn, or would be but for the rule; null if it matches none. */
const ARE_DRAWN = `(rules) => rules.map(([selector, hides]) => {
  const isDrawn = (element) =>
    !element || element.checkVisibility() || (getComputedStyle(element).display === 'contents' && isDrawn(element.parentElement));
  try {
    const elements = [...document.querySelectorAll(selector)];
    return elements.length ? elements.some((element) => isDrawn(hides ? element.parentElement : element)) : null;
  } catch {
    return null;
  }
})`;

function ruleAt(text: string, start: number): [selector: string, hides: boolean] {
  const [selector = '', body = ''] = text.slice(start, text.indexOf('}', start)).split('{');
  return [selector.replace(PSEUDO_ELEMENT, ''), /display\s*:\s*none/.test(body)];
}

/** Follows which style rules one tab uses. The browser also counts hidden elements whose style was asked for, as we do. */
export class RuleWatch {
  readonly #sheets = new Map<string, WatchedSheet>();

  constructor(
    private readonly protocol: CDPSession,
    private readonly outlet: CoverageOutlet,
  ) {}

  async start(): Promise<void> {
    const protocol = this.protocol;
    protocol.on('CSS.styleSheetAdded', ({ header }) => {
      const { styleSheetId, origin } = header;
      const read = async () => (await protocol.send('CSS.getStyleSheetText', { styleSheetId })).text;
      if (origin === 'regular')
        this.#sheets.set(styleSheetId, { served: this.outlet.files.sheet(header, read), hidden: [] });
    });
    protocol.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) for (const sheet of this.#sheets.values()) sheet.hidden = [];
    });
    const commands = ['DOM.enable', 'CSS.enable', 'CSS.startRuleUsageTracking'] as const;
    await Promise.all(commands.map((one) => protocol.send(one)));
  }

  /** The browser tells of each rule once. A new one that matches nothing now did so a moment ago, or in a frame. */
  async #drawn(sheet: WatchedSheet, { text }: ServedCode, fresh: number[]): Promise<number[]> {
    const starts = [...fresh, ...sheet.hidden];
    if (starts.length === 0) return [];
    const expression = `(${ARE_DRAWN})(${JSON.stringify(starts.map((start) => ruleAt(text, start)))})`;
    const { result } = await this.protocol.send('Runtime.evaluate', { expression, returnByValue: true, silent: true });
    const isDrawn = (at: number) => result.value?.[at] ?? at < fresh.length;
    sheet.hidden = starts.filter((_, at) => !isDrawn(at));
    return starts.filter((_, at) => isDrawn(at));
  }

  /** Passes on the rules that have come into use since the last time. */
  async take(): Promise<void> {
    const { coverageSink, defer } = this.outlet;
    const { coverage } = await this.protocol.send('CSS.takeCoverageDelta');
    for (const [id, sheet] of this.#sheets) {
      const fresh = coverage.filter((rule) => rule.styleSheetId === id && rule.used).map((rule) => rule.startOffset);
      const served = await sheet.served;
      if (served) defer(coverageSink.sheet(served, await this.#drawn(sheet, served, fresh)));
    }
  }

  /** Drops what has come into use since the last time. Counting starts anew, or those rules would never be told of again. */
  async forget(): Promise<void> {
    const { coverage } = await this.protocol.send('CSS.takeCoverageDelta');
    if (coverage.length === 0) return;
    await this.protocol.send('CSS.stopRuleUsageTracking');
    await this.protocol.send('CSS.startRuleUsageTracking');
  }
}
