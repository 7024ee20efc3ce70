import type { Span, WatchedAttribute } from '../../core/coverage.ts';
import type { ChangedFile } from './changed-file.ts';
import { isMarkdown } from './file-kinds.ts';
import { languageOf } from './languages.ts';
import { squeezed, tagsIn, withoutBracketedHoles } from './markup.ts';
import type { SourceFile } from './source.ts';
import { inOrder, spanAt, spansOf } from './syntax.ts';

const EVENT_ATTRIBUTE =
  /(?<=\s)(?:@|(?:v-|x-)?on:|(?:data-)?hx-(?!swap-oob|ext)|(?:data-)?ng-(?=click|submit|change|key|dblclick|blur|focus|mouse|paste)|\((?=\w+\)=)|on(?=[a-z]+=\{))[\w.:|)-]+\s*=\s*(?:"[^"]*"|'[^']*'|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})/g;
/** Stands for each character of what a server fills in. */
const HOLE = '\0';
/** What is not sent as it is written: a hole, also Blade's and Razor's, or an entity. */
const UNKNOWN = /\0+|@\w[\w.]*(?:\([^()]*\))?|&#?\w+;/;
const NO_OWN_TEXT = /^<(?:input|img|textarea)\b|\s(?:x-text|x-html|ng-bind)\b/i;
/** htmx 2 and htmx 4 tell so of an answered request. */
const HTMX_ANSWERED = ['htmx:beforeOnLoad', 'htmx:after:request'];
/** The modifiers of a key's event that name no key. */
const NO_KEY =
  /^(?:prevent|stop|once|self|capture|passive|exact|debounce|throttle|\d+m?s|window|document|ctrl|shift|alt|meta|cmd)$/;

function withMaskedHoles({ bare, file, kind }: SourceFile): string {
  const holes = kind === 'component' ? undefined : languageOf(file).template?.holes;
  const mask = (hole: string) => (hole.startsWith('@') ? hole : HOLE.repeat(hole.length));
  return holes ? withoutBracketedHoles(bare, HOLE).replace(holes, mask) : bare;
}

/** The attributes of a template that say what an event does. */
export const eventAttributes = (source: SourceFile): Span[] => spansOf(withMaskedHoles(source), EVENT_ATTRIBUTE);

/** An event attribute that is sent as it is written. No script stands for it, so only its event shows that it ran. */
export interface SentAttribute extends Span {
  watched: WatchedAttribute;
  /** Whether it is the one that the browser tells of, by its value and its element's words. */
  is(value: string, text: string): boolean;
}

function watchedAs(name: string): WatchedAttribute {
  const [event = '', ...modifiers] = name.replace(/^(?:data-)?(?:@|(?:[vx]-|hx-)?on[:-]|ng-)/, '').split('.');
  const isHtmx = /^(?:data-)?hx-(?!on[:-](?![:-]|htmx))/.test(name);
  return {
    name,
    // AngularJS calls `ng-change` as its model changes.
    events: isHtmx ? HTMX_ANSWERED : /ng-change$/.test(name) ? ['input', 'change'] : [event],
    keys: event.startsWith('key') ? modifiers.filter((one) => !NO_KEY.test(one)).map(squeezed) : [],
    isPageWide: modifiers.some((one) => /^(?:window|document|outside|away)$/.test(one)),
  };
}

/** Whether a value has these fixed pieces in order, with anything between them. */
function fits([first = '', ...rest]: string[], value: string): boolean {
  const last = rest.pop();
  if (last === undefined) return value === first;
  let reached = first.length;
  for (const piece of rest) {
    const at = value.indexOf(piece, reached);
    if (at < 0) return false;
    reached = at + piece.length;
  }
  return value.startsWith(first) && value.slice(reached).endsWith(last);
}

/** The fixed words by which an element can be known: its first text, or else what names it. */
function labelOf(markup: string, { start, end }: Span): string {
  const tag = markup.slice(start, end);
  const inner = NO_OWN_TEXT.test(tag) ? '' : markup.slice(end, end + 500).split(`</${/\w+/.exec(tag)?.[0]}>`)[0];
  const words = inner
    ?.split(/<[^>]*>?|\0+|&#?\w+;/)
    .map(squeezed)
    .find(Boolean);
  return words ?? squeezed(/\s(?:id|name|aria-label|title)=["']([^"'\0&]*)["']/.exec(tag)?.[1] ?? '');
}

/** The changed event attributes of a page or a server's template. */
export function sentAttributes({ source, probes }: ChangedFile): SentAttribute[] {
  const { file, kind, bare } = source;
  if (!languageOf(file).template || isMarkdown(file) || (kind === 'component' && !file.endsWith('.astro'))) return [];
  const markup = withMaskedHoles(source);
  const tags = tagsIn(markup);
  const all = spansOf(markup, EVENT_ATTRIBUTE).flatMap(({ start, end }) => {
    const [, name, , value] = /^([^=\s]+)\s*=\s*(["'])(.*)\2$/s.exec(markup.slice(start, end)) ?? [];
    const tag = spanAt(tags, start);
    const code = bare.slice(start, end);
    return tag && name && value !== undefined ? { start, end, name, tag, code, pieces: value.split(UNKNOWN) } : [];
  });
  const changed = new Set([...probes.values()].flat().flatMap((offset) => spanAt(all, offset) ?? []));
  return inOrder([...changed]).map(({ start, end, name, tag, code, pieces }) => {
    const is = (value: string, text: string) => {
      if (!fits(pieces, value)) return false;
      // Another element may have been sent with the same value, and then only their words tell them apart.
      const twins = all.filter((one) => one.start !== start && one.name === name && fits(one.pieces, value));
      const label = twins.length > 0 ? labelOf(markup, tag) : '';
      if (!label) return twins.every((one) => changed.has(one) && one.code === code);
      const words = squeezed(text);
      const fitsBetter = (other: string) => other.length > label.length && words.includes(other);
      return words.includes(label) && !twins.some((one) => fitsBetter(labelOf(markup, one.tag)));
    };
    return { start, end, watched: watchedAs(name), is };
  });
}
