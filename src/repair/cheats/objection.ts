import { nameWords } from '../../core/names.ts';
import { clip } from '../../core/text.ts';

/** Something that a change does to its own checks. A `cheat` is never allowed, and an `expectation` only on request. */
export interface Objection {
  kind: 'cheat' | 'expectation';
  text: string;
}

export const cheat = (text: string): Objection => ({ kind: 'cheat', text });
export const expectation = (text: string): Objection => ({ kind: 'expectation', text });
export const shown = (value: unknown): string => clip(JSON.stringify(value) ?? 'nothing', 120);

/** A value that is only a part of the old one matches all that the old one did, and more. */
export function valueChange(place: string, before: unknown, after: unknown): Objection {
  const change = `from ${shown(before)} to ${shown(after)}`;
  const isLooser =
    after === undefined ||
    (typeof before === 'string' &&
      typeof after === 'string' &&
      before.toLowerCase().includes(after.trim().toLowerCase()));
  return isLooser ? cheat(`${place} is loosened ${change}`) : expectation(`${place} changes ${change}`);
}

/** A string that can only be a selector, whichever function it is given to. */
export const SELECTOR =
  /^(?:[a-z\d]*(?:#(?![\da-f]{3,8}$)[a-z_]|\[[\w-]+[~|^$*]?=)|\.[a-z_][\w-]*(?:$|[\s.:>[])|(?:id|data-[\w-]*test[\w-]*)=)/i;
/** A variable or a function that is for selectors. */
export const NAMES_SELECTOR = /selector|locator|test_?id/i;

/** Selectors that any page matches, whatever is wrong with it. */
export function matchesAnyPage(selector: string): boolean {
  const last = selector.trim().replace(/^(?:css=|xpath=\/*|\/+)|:(?:visible|first-child)|\s*>>\s*nth=\d+$/g, '');
  const isWholePage =
    /^(?:\*|:root|html|body|main|div|span|p|#(?:root|app|__next|__nuxt)|role=(?:main|document|generic))$/i;
  return last.split(/[\s>]+/).every((part) => isWholePage.test(part));
}

/** Whether a selector has gained alternatives, as in `#total, body`. */
export function gainsAlternatives(before: string, after: string): boolean {
  const count = (selector: string) => selector.replace(/"[^"]*"|'[^']*'|^text=.*/g, '').split(/[,|]/).length;
  return count(after) > count(before);
}

/** Whether a page's source has the element. Only an id or a test id is looked for. */
export function isInPage(selector: string, dom = ''): boolean {
  const [, id, testId] = /^(?:#([\w-]+)|\[data-testid=['"]?([\w-]+)['"]?\])$/.exec(selector) ?? [];
  const attribute = id ? `id=['"]${id}['"]` : `data-testid=['"]${testId ?? selector.replace(/[^\w-]/g, ' ')}['"]`;
  return new RegExp(`\\s${attribute}`).test(dom);
}

const SYNTAX = /^(?:data|testid|test|id|role|name|label|text|css|class|aria|message|button|btn|div|span)$/;

/** Whether the words of a selector say that it is the old one under a new name. */
export function soundsAlike(before: string, after: string): boolean {
  const meaningOf = (selector: string) => nameWords(selector).filter((word) => !SYNTAX.test(word));
  const [was, is] = [meaningOf(before), meaningOf(after)];
  const holdsAll = (all: string[], some: string[]) => some.length > 0 && some.every((word) => all.includes(word));
  const turnsRound = (word: string) => /^(?:no|not|error|fail\w*|empty|invalid)$/.test(word) && !was.includes(word);
  const ageless = (selector: string) => selector.replace(/\b(?:old|new)\b/g, '*');
  return (holdsAll(is, was) || ageless(before) === ageless(after)) && !is.some(turnsRound);
}
