import type { ElementFingerprint } from '../core/capture.ts';
import { TAKES_KEYS, TAKES_VALUE } from '../core/field-types.ts';
import type { HealCandidate, HealMatch, LostTarget } from '../core/healing.ts';
import { namesIn, nameWords } from '../core/names.ts';
import { likeness } from '../core/text.ts';
import { selectorParts } from './selector-parts.ts';

/** What is known of the element that a lost target meant. */
export interface ElementClues {
  /** The element at the last green run. */
  remembered?: ElementFingerprint;
  alias?: string;
}

const NEAR_PX = 120;
const ROW = /(?:^| )(?:li|tr)(?![\w-])/;

const isTextField = ({ fieldType = '' }: HealCandidate) => TAKES_KEYS.test(fieldType) || TAKES_VALUE.test(fieldType);
const isCheck = ({ use }: LostTarget) => use === 'wait_for_selector' || use === 'selector_visible';
const isTickable = ({ fingerprint }: HealCandidate) => /^(?:checkbox|radio|switch)$/.test(fingerprint.role);
const hasRole = (role: string) => (candidate: HealCandidate) => candidate.fingerprint.role === role;

const FITS_USE: Record<string, (candidate: HealCandidate) => boolean> = {
  type: isTextField,
  check: isTickable,
  uncheck: isTickable,
  select_option: ({ fieldType }) => fieldType === 'select',
  upload_file: ({ fieldType }) => fieldType === 'file',
  wait_for_selector: () => true,
  selector_visible: () => true,
};

/** Words that say what kind of element a name belongs to, and nothing about its meaning. */
const KIND_WORDS: Record<string, (candidate: HealCandidate) => boolean> = {
  button: hasRole('button'),
  link: hasRole('link'),
  checkbox: isTickable,
  input: ({ fieldType }) => fieldType !== undefined,
  field: ({ fieldType }) => fieldType !== undefined,
};

/** Words that turn a meaning round, or destroy something. */
const GRAVE =
  /^(?:no|not|never|cannot|t|without|un\w{3,}|de(?:activate|select)|dis(?:able|connect|card|miss)|delete|remove|erase|destroy|clear|reset|cancel|close|reject|decline|out|logout|signout|fail\w*|error|invalid)$/;

const meaningOf = (text: string): string[] => nameWords(text).filter((word) => !Object.hasOwn(KIND_WORDS, word));
const sameWords = (one: string[], other: string[]): boolean => one.length > 0 && one.join('') === other.join('');

function soughtNames({ target }: LostTarget, { alias }: ElementClues): string[] {
  return [selectorParts(target).name, alias].filter((name) => name !== undefined);
}

/** The candidates that are of the right kind, and whose names do not say something graver or opposite. */
export function eligible(lost: LostTarget, clues: ElementClues): number[] {
  // A check of `#list li`, `#tab.active` or `text=Saved` is about content, and its failure is the news.
  if (isCheck(lost) && /other|text/.test(selectorParts(lost.target).namedBy)) return [];
  const sought = soughtNames(lost, clues).flatMap(nameWords);
  const meant = clues.remembered?.name ? nameWords(clues.remembered.name) : sought;
  const role = clues.remembered?.role ?? lost.target.role;
  const kinds = clues.remembered ? [] : sought.filter((word) => Object.hasOwn(KIND_WORDS, word));
  const graveOf = (words: string[]) => [...new Set(words.filter((word) => GRAVE.test(word)))].sort().join();
  return lost.candidates.flatMap((candidate, index) => {
    const { name, role: own } = candidate.fingerprint;
    const fits = (FITS_USE[lost.use] ?? (({ isControl }) => isControl))(candidate);
    const isSameKind = (role === undefined || role === own) && kinds.every((kind) => KIND_WORDS[kind]?.(candidate));
    return fits && isSameKind && graveOf(nameWords(name || candidate.handles.join(' '))) === graveOf(meant)
      ? [index]
      : [];
  });
}

/** A namesake elsewhere on the page, or in another row, is not the element that went. */
function isInPlace(one: ElementFingerprint, remembered: ElementFingerprint): boolean {
  const isNear = Math.abs(one.box.x - remembered.box.x) <= NEAR_PX && Math.abs(one.box.y - remembered.box.y) <= NEAR_PX;
  // With one twin fewer, the next one has slid into the gap. Fields all have the same text, and differ by their labels.
  const isSameTwin =
    remembered.tag === 'input' || remembered.tag === 'textarea'
      ? one.twins >= remembered.twins
      : one.twin === remembered.twin && one.twins === remembered.twins;
  // A list refills itself, so a row's place does not say which row it is.
  if (remembered.twins > 1 && ROW.test(remembered.path)) return false;
  return isSameTwin && (one.path === remembered.path || (isNear && likeness(one.path, remembered.path) >= 0.6));
}

/** Whether the element is still inside all that its selector names. A row picked by its text or position never is. */
function isInScope({ path }: ElementFingerprint, scopes: string[]): boolean {
  const around = path.split(' ').flatMap((selector) => namesIn({ selector }));
  return scopes.every((selector) => {
    const { name, namedBy } = selectorParts({ selector });
    return name === undefined || (namedBy !== 'other' && namedBy !== 'text' && around.includes(name));
  });
}

/** The one candidate that is plainly the same element, found without a model. */
export function matchByRule(lost: LostTarget, clues: ElementClues): HealMatch | undefined {
  const { scopes, tag, namedBy } = selectorParts(lost.target);
  // A class may be a state, as in `.selected`: the same element without it is what the check is there to catch.
  const remembered = isCheck(lost) && namedBy === 'class' ? undefined : clues.remembered;
  const sought = soughtNames(lost, clues).map(meaningOf);
  const isSought = (text: string) => sought.some((words) => sameWords(words, meaningOf(text)));
  const isMeant = ({ fingerprint, handles, isControl }: HealCandidate): boolean => {
    if (remembered) {
      // What lies around it may have been renamed too, unless that is what told it from the other rows.
      const isPicked = ROW.test(remembered.path) || scopes.some((scope) => /[\d:=]/.test(scope));
      if (isPicked && !isInScope(fingerprint, scopes)) return false;
      const isNamed = remembered.name
        ? fingerprint.name === remembered.name
        : !fingerprint.name && handles.some(isSought);
      return isNamed && isInPlace(fingerprint, remembered);
    }
    const isSameTag = tag === undefined || tag === fingerprint.tag || tag === fingerprint.role;
    if (!isSameTag || !isInScope(fingerprint, scopes) || namedBy === 'other') return false;
    // A heading that happens to say the word is not the element that a check looks for.
    return handles.some(isSought) || (isControl && isSought(fingerprint.name));
  };
  const [index, rival] = eligible(lost, clues).filter((one) => isMeant(lost.candidates[one] as HealCandidate));
  if (index === undefined || rival !== undefined) return undefined;
  const reason = remembered
    ? 'same role, name and place as at the last green run'
    : 'the only element of that kind and name';
  return { index, by: 'rule', reason };
}
