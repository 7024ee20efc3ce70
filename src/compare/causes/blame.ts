// Which edit made a difference. Where several could have, none is named: a wrong line is worse than no line.
import { type ChangedValue, intersects, type PageSnapshot, type Rect } from '../../core/comparison.ts';
import { area, encloses, widened } from '../pixels.ts';
import { contributes, isAt, only, spells, wordsMoved } from '../seen/differences.ts';
import { codeWords } from '../seen/units.ts';
import type { FoundPart, FoundPush } from './changed-parts.ts';
import { handleAndText } from './pair-elements.ts';
import { onlyRewords, type SourceEdit } from './source-edits.ts';

/** A picture or a font has no lines. */
export type Culprit = SourceEdit | { file: string; lines?: undefined; rule?: undefined };

export interface Suspects {
  /** The edits that may have run. */
  edits: SourceEdit[];
  pictures: string[];
  /** The change also edits the app's data, its settings or its libraries, which can move anything. */
  editsData: boolean;
}

/** What is known of the screen on which something differs. */
export interface Scene {
  /** The paths of the app that were asked for on the way. */
  routes: string[];
  styled: PageSnapshot['styled'];
}

/** How far a shadow or an outline may reach. */
const SPILL = 40;
const ROUNDING = 2;
const PICTURE_ELEMENT = /^(?:img|picture|svg|image|video)(?![\w-])/;

export class Blame {
  readonly #code: SourceEdit[];
  readonly #styles: SourceEdit[];
  readonly #pictures: Culprit[];
  /** The edits that can do more than put their own words on the screen. */
  readonly #logic: SourceEdit[];
  readonly #editsData: boolean;
  /** The styles that no page could find, such as a variable of Sass or an animation. */
  readonly #unfound: SourceEdit[];

  /** `scenes` are all those that differ. */
  constructor({ edits, pictures, editsData }: Suspects, scenes: Scene[]) {
    this.#code = edits.filter(({ effects }) => !effects);
    this.#styles = edits.filter(({ effects }) => effects);
    this.#logic = this.#code.filter((edit) => !onlyRewords(edit));
    this.#pictures = pictures.map((file) => ({ file }));
    this.#editsData = editsData;
    this.#unfound = this.#styles.filter((edit) => scenes.every((scene) => boxesOf(edit, scene).length === 0));
  }

  #sole(suspects: Culprit[]): Culprit | undefined {
    return this.#editsData ? undefined : only(suspects);
  }

  #applying(scene: Scene): SourceEdit[] {
    return this.#styles.filter((edit) => boxesOf(edit, scene).length > 0);
  }

  /** For a text, a control, an answer or another reading. */
  ofReading(moved: ChangedValue, scene: Scene): Culprit | undefined {
    const words = wordsMoved(moved);
    const isHere = ({ unit }: SourceEdit) => isAt(unit, { routes: scene.routes, moved: [] }, moved);
    const styles = [...this.#applying(scene), ...this.#unfound];
    const writers = moved.kind === 'style' ? [...this.#code, ...styles] : this.#code;
    for (const wrote of [spells, contributes]) {
      const authors = writers.filter(({ unit }) => wrote(unit, words));
      if (authors.length > 0) return only(authors) ?? only(authors.filter(isHere));
    }
    const isShown = moved.kind === 'text' || moved.kind === 'control';
    const hiders = styles.filter(({ effects }) => moved.kind === 'style' || (isShown && effects?.rewords));
    const isWordless = words.come.length + words.gone.length === 0;
    const suspects = [...(isWordless ? this.#code : this.#logic), ...hiders];
    return this.#sole(suspects) ?? (hiders.length ? undefined : this.#sole(this.#logic.filter(isHere)));
  }

  /** What comes or goes together with the words of one edit is that edit's doing, if it is more than a rewording. */
  ofCompanion(beside: (Culprit | undefined)[]): Culprit | undefined {
    return this.#sole(this.#logic.filter((edit) => beside.includes(edit)));
  }

  /** The edit whose lines give the element another class, or hold its text or its id. */
  #naming({ name, was = '' }: FoundPart): SourceEdit | undefined {
    const [[handle, text], [oldHandle]] = [handleAndText(name), handleAndText(was)];
    const renaming = wordsMoved({ kind: 'pixels', before: oldHandle, after: handle });
    const marks = [codeWords(text), codeWords(handle).slice(1)].filter(({ length }) => length > 0);
    const holds = ({ unit: { words } }: SourceEdit) => marks.some((mark) => mark.every((word) => words.now.has(word)));
    const renamers = was ? this.#code.filter(({ unit }) => contributes(unit, renaming)) : [];
    return only(renamers) ?? only(this.#logic.filter(holds));
  }

  /** The edited rules that can have done this to a part, by what they apply to: the part, or the nearest thing around it. */
  #nearestRules(part: FoundPart, scene: Scene): { edits: SourceEdit[]; isOwn: boolean } {
    const around = this.#styles
      .filter((edit) => canDo(edit, part))
      .flatMap((edit) => boxesOf(edit, scene).map((box) => ({ edit, box })))
      .filter(({ edit, box }) => encloses(widened(box, edit.effects?.spills ? SPILL : ROUNDING), part))
      .sort((one, other) => area(one.box) - area(other.box));
    const nearest = around.filter(({ box }) => area(box) === area(around[0]?.box ?? box));
    return {
      edits: [...new Set(nearest.map(({ edit }) => edit))],
      isOwn: nearest.some(({ box }) => encloses(widened(part, ROUNDING), box)),
    };
  }

  /** For a part that no edit names. `beside` is the edit that is known to have changed the text of its screen. */
  #byElimination(part: FoundPart, scene: Scene, beside?: Culprit): Culprit | undefined {
    const others = [...this.#logic, ...this.#unfound.filter((edit) => canDo(edit, part)), ...this.#pictures];
    if (others.length > 0) return this.#sole(others);
    // Nothing else could have, so it gave way to a neighbour, or lies over one.
    const applying = this.#applying(scene);
    const isNear = (edit: SourceEdit) => boxesOf(edit, scene).some((box) => intersects(box, part));
    const able = applying.filter((edit) => edit.effects?.moves || canDo(edit, part));
    return only(applying.filter(isNear)) ?? beside ?? this.#sole(able.length ? able : [...this.#code, ...this.#styles]);
  }

  /** For a part that looks different. Two edited rules on one element are both named, so that neither is hidden. */
  ofPart(part: FoundPart, scene: Scene, beside?: Culprit): (Culprit | undefined)[] {
    const { edits, isOwn } = this.#nearestRules(part, scene);
    if (isOwn) return edits;
    if (this.#pictures.length > 0 && PICTURE_ELEMENT.test(part.name)) return [only(this.#pictures)];
    const named = this.#naming(part);
    return named || edits.length === 0 ? [named ?? this.#byElimination(part, scene, beside)] : edits;
  }

  /** The places at which an edited rule may have pushed what follows. */
  pushingRules(scene: Scene): { culprit: Culprit; box: Rect }[] {
    const moving = this.#styles.filter(({ effects }) => effects?.moves);
    return moving.flatMap((culprit) => boxesOf(culprit, scene).map((box) => ({ culprit, box })));
  }

  /** For parts that moved though nothing before them is known to have changed. */
  ofPush({ start, first }: FoundPush, scene: Scene): Culprit | undefined {
    return this.ofPart({ ...start, name: first, how: 'resized' }, scene)[0];
  }
}

const boxesOf = ({ rule }: SourceEdit, { styled }: Scene): Rect[] => (rule && styled?.[rule.id]) || [];

function canDo({ effects }: SourceEdit, { how, recolouring }: FoundPart): boolean | undefined {
  if (how === 'new' || how === 'gone') return effects?.rewords;
  return how === 'resized' ? effects?.moves || (recolouring !== undefined && effects?.paints) : effects?.paints;
}
