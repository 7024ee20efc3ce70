import type { Fingerprint } from '../core/capture.ts';
import type { Candidate, LostTarget, Match } from '../core/healing.ts';
import { namesIn, wordsOf } from '../core/names.ts';
import { likeness } from '../core/text.ts';

/** What is known of the element that a lost target meant. */
export interface Clues {
  /** The element at the last green run. */
  remembered?: Fingerprint;
  alias?: string;
}

const NEAR_PX = 120;
const TEXT_FIELD =
  /^(?:text|search|email|url|tel|password|number|textarea|editable|date|time|datetime-local|month|week|color|range)$/;

const isTextField = ({ fieldType = '' }: Candidate) => TEXT_FIELD.test(fieldType);
const isTickable = ({ fingerprint }: Candidate) => /^(?:checkbox|radio|switch)$/.test(fingerprint.role);
const hasRole = (role: string) => (candidate: Candidate) => candidate.fingerprint.role === role;

const FITS_USE: Record<string, (candidate: Candidate) => boolean> = {
  type: isTextField,
  check: isTickable,
  uncheck: isTickable,
  select_option: ({ fieldType }) => fieldType === 'select',
  upload_file: ({ fieldType }) => fieldType === 'file',
  wait_for_selector: () => true,
  selector_visible: () => true,
};

/** Words that say what kind of element a name belongs to, and nothing about its meaning. */
const KIND_WORDS: Record<string, (candidate: Candidate) => boolean> = {
  button: hasRole('button'),
  link: hasRole('link'),
  checkbox: isTickable,
  input: ({ fieldType }) => fieldType !== undefined,
  field: ({ fieldType }) => fieldType !== undefined,
};

/** Words that turn a meaning round, or destroy something. */
const GRAVE =
  /^(?:no|not|never|cannot|t|without|un\w{3,}|de(?:activate|select)|dis(?:able|connect|card|miss)|delete|remove|erase|destroy|clear|reset|cancel|close|reject|decline|out|logout|signout|fail\w*|error|invalid)$/;

const meaningOf = (text: string): string[] => wordsOf(text).filter((word) => !Object.hasOwn(KIND_WORDS, word));
const sameWords = (one: string[], other: string[]): boolean => one.length > 0 && one.join('') === other.join('');

function soughtNames({ target }: LostTarget, { alias }: Clues): string[] {
  // In `#cart .remove`, only the last name is the element's own.
  return [...namesIn(target).slice(-1), ...(alias ? [alias] : [])];
}

/** The candidates that are of the right kind, and whose names do not say something graver or opposite. */
export function eligible(lost: LostTarget, clues: Clues): number[] {
  const sought = soughtNames(lost, clues).flatMap(wordsOf);
  const meant = clues.remembered?.name ? wordsOf(clues.remembered.name) : sought;
  const role = clues.remembered?.role ?? lost.target.role;
  const kinds = clues.remembered ? [] : sought.filter((word) => Object.hasOwn(KIND_WORDS, word));
  const graveOf = (words: string[]) => [...new Set(words.filter((word) => GRAVE.test(word)))].sort().join();
  return lost.candidates.flatMap((candidate, index) => {
    const { name, role: own } = candidate.fingerprint;
    const fits = (FITS_USE[lost.use] ?? (({ isControl }) => isControl))(candidate);
    const isSameKind = (role === undefined || role === own) && kinds.every((kind) => KIND_WORDS[kind]?.(candidate));
    return fits && isSameKind && graveOf(wordsOf(name || candidate.handles.join(' '))) === graveOf(meant)
      ? [index]
      : [];
  });
}

/** A namesake elsewhere on the page, or in another row, is not the element that went. */
function isInPlace(one: Fingerprint, remembered: Fingerprint): boolean {
  const isNear = Math.abs(one.box.x - remembered.box.x) <= NEAR_PX && Math.abs(one.box.y - remembered.box.y) <= NEAR_PX;
  // With one twin fewer, the next one has slid into the gap. Fields all have the same text, and differ by their labels.
  const isSameTwin = remembered.role === 'textbox' || (one.twin === remembered.twin && one.twins === remembered.twins);
  return isSameTwin && (one.path === remembered.path || (isNear && likeness(one.path, remembered.path) >= 0.6));
}

/** The one candidate that is plainly the same element, found without a model. */
export function matchByRule(lost: LostTarget, clues: Clues): Match | undefined {
  const { remembered } = clues;
  const sought = soughtNames(lost, clues).map(meaningOf);
  const isSought = (text: string) => sought.some((words) => sameWords(words, meaningOf(text)));
  const isMeant = ({ fingerprint, handles, isControl }: Candidate): boolean => {
    if (remembered) {
      const isNamed = remembered.name
        ? fingerprint.name === remembered.name
        : !fingerprint.name && handles.some(isSought);
      return isNamed && isInPlace(fingerprint, remembered);
    }
    // A heading that happens to say the word is not the element that a check looks for.
    return handles.some(isSought) || (isControl && isSought(fingerprint.name));
  };
  const [index, rival] = eligible(lost, clues).filter((one) => isMeant(lost.candidates[one] as Candidate));
  if (index === undefined || rival !== undefined) return undefined;
  const reason = remembered
    ? 'same role, name and place as at the last green run'
    : 'the only element of that kind and name';
  return { index, by: 'rule', reason };
}
