import { type CapturePair, compareCaptures, endAlike, rechecksOf } from '../../../compare/captures.ts';
import {
  type Explanations,
  isReordered,
  isSwap,
  reordersWords,
  UNEXPLAINED,
  unexplainedWords,
} from '../../../compare/noise.ts';
import { LOOKS_FOR_A_PROBLEM, missesProblem, problemsOfSide } from '../../../compare/problems.ts';
import type { Capture, Side } from '../../../core/capture.ts';
import { groupBy } from '../../../core/collections.ts';
import { type ChangedValue, identityOf } from '../../../core/comparison.ts';
import type { Plan } from '../../../core/plan.ts';
import { type Cell, finalAttempts, mayHaveWritten } from '../../../core/run.ts';
import { plural } from '../../../core/text.ts';
import { logDecision } from '../../../host/debug-log.ts';
import type { Runner } from '../../runner.ts';
import { isOnlyAChange } from '../findings/moved-findings.ts';
import { towardBase } from './base-words.ts';
import type { SidePlayer, SidePlayOptions } from './side-player.ts';
import { linksFollowed } from './token-links.ts';

const LOOKS_LIKE_TIME = /\d:\d\d|\bago\b|\d{4}-\d\d-\d\d|\d\/\d\d?\/\d\d/;
/** With these, a coin that cannot be seeded passes for a change once in 128 runs. */
const FURTHER_ROUNDS = 2;
/** A coin does not fall the same way on this many pages. */
const TOO_OFTEN_FOR_CHANCE = 3;

const IN_THE_APPS_WORDS: ChangedValue['kind'][] = ['url', 'title', 'text', 'control', 'answer', 'write'];

type Doubt = (moved: ChangedValue, cell: Cell) => boolean;

const isOnScreen = ({ step }: ChangedValue): boolean => step !== undefined;

function capturePair(cell: Cell): CapturePair | undefined {
  const [[base], [head]] = [finalAttempts(cell, 'base'), finalAttempts(cell, 'head')];
  return base?.screens && head?.screens ? { base, head, again: rechecksOf(cell) } : undefined;
}

/** Compares cells, and captures their sides again for as long as that could show a difference to be noise. */
class Rechecker {
  #known: Explanations = UNEXPLAINED;
  readonly #passes: Record<Side, number> = { head: 0, base: 0 };

  constructor(
    private readonly runner: Runner,
    private readonly player: SidePlayer,
    private readonly plans: Record<Side, Plan>,
    private readonly cells: Cell[],
    private readonly options: SidePlayOptions | undefined,
    private readonly movedIn: (cell: Cell) => ChangedValue[],
  ) {}

  async #compare(cells: Cell[]): Promise<void> {
    for (const cell of cells) {
      const pair = capturePair(cell);
      const twins = [...linksFollowed(this.plans, cell.key), ...this.#known.twins];
      const explanations = { ...this.#known, twins };
      if (pair) cell.comparison = await compareCaptures(this.runner.scratch, { ...pair, explanations });
    }
  }

  #doubtful(isDoubtful: Doubt): Cell[] {
    return this.cells.filter((cell) => {
      const { base, head } = capturePair(cell) ?? {};
      return endAlike(base, head) && this.movedIn(cell).some((moved) => isOnScreen(moved) && isDoubtful(moved, cell));
    });
  }

  async #captureAgain(side: Side, doubtful: Cell[], counts = (_: Cell, __: Capture) => true): Promise<void> {
    const { runner, player } = this;
    logDecision(`${side}: capturing ${plural(doubtful.length, 'cell')} again, to tell a change from noise`);
    const keys = new Set(doubtful.map(({ key }) => key));
    const folder = `${side}-again${this.#passes[side]++ || ''}`;
    const options = { ...this.options, recheck: true, leveller: towardBase(runner, doubtful) };
    const captures = await player.replay(side, this.plans[side], keys, folder, options);
    const isKept = (key: string, capture: Capture) =>
      doubtful.some((cell) => cell.key === key && counts(cell, capture));
    runner.record(
      captures
        .filter(([key, capture]) => isKept(key, capture))
        .map(([key, capture]) => [key, { ...capture, recheck: true }]),
    );
  }

  async #recheck(side: Side | 'both', isDoubtful: Doubt): Promise<void> {
    const doubtful = this.#doubtful(isDoubtful);
    if (doubtful.length === 0) return;
    const again = (one: Side) => () => this.#captureAgain(one, doubtful);
    await (side === 'both' ? this.player.both(again('head'), again('base')) : again(side)());
    await this.#compare(doubtful);
  }

  #unexplained(moved: ChangedValue) {
    return IN_THE_APPS_WORDS.includes(moved.kind) ? unexplainedWords(moved, this.#known) : [];
  }

  /** A seed that stores its rows all at once leaves them in another order each time that it runs. */
  readonly #mayBeOfTheSeed: Doubt = (moved, cell) => {
    if (!this.runner.run.targets?.some(({ runbook }) => runbook?.seed)) return false;
    const { base, head } = capturePair(cell) ?? {};
    const linesOf = (capture?: Capture) => capture?.steps[(moved.step ?? 0) - 1]?.reading?.text ?? [];
    return moved.kind === 'pixels' ? isReordered(linesOf(base), linesOf(head)) : reordersWords(moved);
  };

  /** A time, an id or a folder that is made once for each build or start is the same at each load. */
  readonly #mayBeOfTheStart: Doubt = (moved, cell) =>
    this.#unexplained(moved).some(isSwap) || this.#mayBeOfTheSeed(moved, cell);

  readonly #mayBeATime: Doubt = (moved, cell) =>
    [moved.before, moved.after].every((one) => LOOKS_LIKE_TIME.test(one ?? '')) && this.#mayBeOfTheStart(moved, cell);

  readonly #isRestless: Doubt = ({ kind }, cell) => {
    const isOnlyPixels = this.movedIn(cell).every((one) => one.kind === 'pixels');
    return kind === 'pixels' && isOnlyPixels && Boolean(cell.comparison?.unstable.length);
  };

  /** Chromium scales an image that is shown at two sizes from whichever copy it has, and the shades tell which. */
  readonly #isFaint: Doubt = ({ kind, step, state }, { comparison }) => {
    const { regions = [] } = comparison?.screens.find((one) => one.step === step && one.state === state) ?? {};
    return kind === 'pixels' && regions.every(({ faint, unstable }) => faint || unstable);
  };

  readonly #mayBeChance: Doubt = (moved, cell) => {
    // A new error explains the rest of its screen.
    if (!this.movedIn(cell).every(isOnlyAChange)) return false;
    const isIn = (other: Cell) => this.movedIn(other).some((one) => identityOf(one) === identityOf(moved));
    const variesIn = ({ comparison }: Cell) =>
      comparison?.unstable.some((one) => identityOf(one) === identityOf(moved));
    const isEverywhere = this.cells.filter(isIn).length >= TOO_OFTEN_FOR_CHANCE && !this.cells.some(variesIn);
    const isOpen = this.#unexplained(moved).length > 0 && moved.before !== undefined && moved.after !== undefined;
    return this.#isRestless(moved, cell) || this.#isFaint(moved, cell) || (isOpen && !isEverywhere);
  };

  async #recheckInTurn(): Promise<void> {
    await this.#recheck('head', () => true);
    const isInDoubt: Doubt = (moved, cell) => this.#mayBeOfTheStart(moved, cell) || this.#mayBeChance(moved, cell);
    if (this.#doubtful(this.#mayBeOfTheStart).length > 0) await this.player.rebuild('base');
    // A cached base is worth building only where it could explain the difference.
    await this.#recheck('base', this.player.baseIsCached ? isInDoubt : () => true);
  }

  /** The head may have had a rare order. Only the base's own excuses it: any other is the change's doing. */
  async #seedHeadAgain(): Promise<void> {
    const doubtful = this.#doubtful((moved, cell) => moved.kind === 'pixels' && this.#mayBeOfTheSeed(moved, cell));
    if (doubtful.length === 0) return;
    const textOf = (capture?: Capture) => JSON.stringify(capture?.steps.map(({ reading }) => reading?.text));
    await this.player.rebuild('head');
    await this.#captureAgain('head', doubtful, (cell, capture) => textOf(capture) === textOf(capturePair(cell)?.base));
    await this.#compare(doubtful);
  }

  /** The cells in which a side has a problem of its own that has not been seen to come every time. */
  #mayHaveARace(side: Side): Cell[] {
    const told = this.cells.map(
      (cell) => new Set(this.movedIn(cell).map(({ before, after }) => (side === 'head' ? after : before))),
    );
    const tellings = groupBy(
      told.flatMap((some) => [...some]),
      (summary) => summary,
    );
    return this.cells.filter((cell, at) => {
      const pair = capturePair(cell);
      if (!pair || !endAlike(pair.base, pair.head)) return false;
      const again = pair.again?.[side] ?? [];
      return problemsOfSide(pair, side).some(
        (problem) =>
          problem.kind !== 'page' &&
          told[at]?.has(problem.summary) &&
          (tellings.get(problem.summary)?.length ?? 0) < TOO_OFTEN_FOR_CHANCE &&
          (again.length === 0 || missesProblem(again, problem)),
      );
    });
  }

  /**
   * An error that does not come again may be one of the first request after a start, one of what another flow has
   * stored, or a race that both sides have.
   */
  async #recheckProblems(side: Side): Promise<void> {
    for (let look = 0; look < LOOKS_FOR_A_PROBLEM; look++) {
      const doubtful = this.#mayHaveARace(side);
      if (doubtful.length === 0 || !this.#mayRepeat) return;
      if (look === 1) await this.player.rebuild(side);
      await this.#captureAgain(side, look === 1 ? this.cells : doubtful, (cell) => doubtful.includes(cell));
      if (look > 0 && this.#mayRepeat) await this.#captureAgain(side === 'head' ? 'base' : 'head', doubtful);
      await this.#compare(doubtful);
    }
  }

  /** Somebody's data is not written to over and over, nor by the flows that lead up to a doubtful one. */
  get #mayRepeat(): boolean {
    return this.player.data.mayWrite || !this.cells.some(mayHaveWritten);
  }

  async run(): Promise<void> {
    await this.#compare(this.cells);
    await this.#recheckScreens();
    for (const side of ['head', 'base'] as const) await this.#recheckProblems(side);
  }

  /**
   * 1. The head is captured again, which settles what differs at each load.
   * 2. So is the base, from a new build and start if a word may come from those; else beside the head, if it runs.
   * 3. The base may have been built twice in one minute, and the head in the minute before: the head is built again.
   * 4. What has few values to choose from can be the same twice, and gets further rounds.
   */
  async #recheckScreens(): Promise<void> {
    const { player } = this;
    const isAny = (doubt: Doubt) => this.#doubtful(doubt).length > 0;
    if (!isAny(() => true)) return;
    this.#known = (await player.explanations()) ?? UNEXPLAINED;
    if (player.mayOverlap && player.data.mayWrite && !player.baseIsCached && !isAny(this.#mayBeOfTheStart))
      await this.#recheck('both', () => true);
    else await this.#recheckInTurn();

    if (!this.#mayRepeat) return;
    if (isAny(this.#mayBeATime)) await player.rebuild('head');
    if (isAny(this.#mayBeOfTheSeed)) await player.rebuild('base');
    for (let round = 0; round < FURTHER_ROUNDS; round++) {
      await this.#recheck(
        'head',
        (moved, cell) => this.#mayBeChance(moved, cell) || (!round && this.#mayBeATime(moved, cell)),
      );
      await this.#recheck(
        'base',
        (moved, cell) => this.#mayBeChance(moved, cell) || (!round && this.#mayBeOfTheSeed(moved, cell)),
      );
    }
    await this.#seedHeadAgain();
  }
}

/** Compares each cell's sides. Where the screens differ, it captures a side again to tell a change from noise. */
export function compareSides(
  runner: Runner,
  player: SidePlayer,
  plans: Record<Side, Plan>,
  cells: Cell[],
  options?: SidePlayOptions,
  movedIn = (cell: Cell): ChangedValue[] => cell.comparison?.moved ?? [],
): Promise<void> {
  return new Rechecker(runner, player, plans, cells, options, movedIn).run();
}
