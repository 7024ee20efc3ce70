import type { ElementTarget } from './target.ts';

const ABBREVIATIONS: Record<string, string> = { btn: 'button', msg: 'message', img: 'image', pwd: 'password' };

export function nameWords(text: string): string[] {
  const words =
    text
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.map((word) => (Object.hasOwn(ABBREVIATIONS, word) && ABBREVIATIONS[word]) || word);
}

/** The names in a target: its ids, classes and quoted strings. */
export function namesIn({ testId, selector, name, label, text }: ElementTarget): string[] {
  if (testId || !selector) return [testId ?? name ?? label ?? text ?? ''].filter(Boolean);
  const names = selector.matchAll(/["']([^"']+)["']|[#.]([\w-]+)|=([^\]"'[]+)(?:\]|$)/g);
  const found = [...names].map(([, quoted, simple, bare]) => quoted ?? simple ?? bare ?? '');
  return found.length ? found : [selector];
}
