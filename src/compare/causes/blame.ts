// Which edit made a difference. Where several could have, none is named: a wrong line is worse than no line.
import { type ChangedValue, intersects, type PageSnapshot, type Rect } from '../../core/comparison.ts';
import { area, encloses, widened } from '../pixels.ts';
import { contributes, isAt, only, spells, wordsMoved } from '../seen/differences.ts';
import { codeWords, isReworded } from '../seen/units.ts';
import type { FoundPart, FoundPush } from './changed-parts.ts';
import { handleAndText } from './pair-elements.ts';
import type { SourceEdit } from './source-edits.ts';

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
    this.#logic = this.#code.filter(({ unit }) => !isReworded(unit, true));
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
    for (const wrote of [spells, contributes]) {
      const authors = this.#code.filter(({ unit }) => wrote(unit, words));
      if (authors.length > 0) return only(authors) ?? only(authors.filter(isHere));
    }
    const isShown = moved.kind === 'text' || moved.kind === 'control';
    const hiders = isShown
      ? [...this.#applying(scene), ...this.#unfound].filter(({ effects }) => effects?.rewords)
      : [];
    const isWordless = words.come.length + words.gone.length === 0;
    const suspects = [...(isWordless ? this.#code : this.#logic), ...hiders];
    return this.#sole(suspects) ?? (hiders.length ? undefined : this.#sole(this.#logic.filter(isHere)));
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

  /** For a part that looks different. `beside` is the edit that is known to have changed the text of its screen. */
  ofPart(part: FoundPart, scene: Scene, beside?: Culprit): Culprit | undefined {
    const fits = ({ effects }: SourceEdit) =>
      part.how === 'resized'
        ? effects?.moves
        : part.how === 'new' || part.how === 'gone'
          ? effects?.rewords
          : effects?.paints;
    const applying = this.#applying(scene);
    const [nearest] = applying
      .filter(fits)
      .flatMap((edit) => boxesOf(edit, scene).map((box) => ({ edit, box })))
      .filter(({ edit, box }) => encloses(widened(box, edit.effects?.spills ? SPILL : 2), part))
      .sort((one, other) => area(one.box) - area(other.box));
    if (nearest && encloses(widened(part, 2), nearest.box)) return nearest.edit;
    if (this.#pictures.length > 0 && PICTURE_ELEMENT.test(part.name)) return only(this.#pictures);
    const known = this.#naming(part) ?? nearest?.edit;
    if (known) return known;
    const others = [...this.#logic, ...this.#unfound.filter(fits), ...this.#pictures];
    if (others.length > 0) return this.#sole(others);
    // Nothing else could have, so it gave way to a neighbour, or lies over one.
    const isNear = (edit: SourceEdit) => boxesOf(edit, scene).some((box) => intersects(box, part));
    const able = applying.filter((edit) => edit.effects?.moves || fits(edit));
    return only(applying.filter(isNear)) ?? beside ?? this.#sole(able.length ? able : [...this.#code, ...this.#styles]);
  }

  /** The places at which an edited rule may have pushed what follows. */
  pushingRules(scene: Scene): { culprit: Culprit; box: Rect }[] {
    const moving = this.#styles.filter(({ effects }) => effects?.moves);
    return moving.flatMap((culprit) => boxesOf(culprit, scene).map((box) => ({ culprit, box })));
  }

  /** For parts that moved though nothing before them is known to have changed. */
  ofPush({ start, first }: FoundPush, scene: Scene): Culprit | undefined {
    return this.ofPart({ ...start, name: first, how: 'resized' }, scene);
  }
}

const boxesOf = ({ rule }: SourceEdit, { styled }: Scene): Rect[] => (rule && styled?.[rule.id]) || [];
