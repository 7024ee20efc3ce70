import type { ServedCode } from '../../core/coverage.ts';
import type { ChangedFile } from './changed-file.ts';
import { squeezed } from './markup.ts';
import type { SourceMapping } from './placing.ts';
import { SCOPE, styleSyntax } from './style-syntax.ts';
import type { CodeRegion } from './syntax.ts';

export function rulesIn({ text }: ServedCode): CodeRegion[] {
  try {
    return styleSyntax(text).regions.filter(({ kind }) => kind === 'rule');
  } catch {
    return [];
  }
}

const bodyOf = (text: string, { start, end }: CodeRegion): string =>
  squeezed(text.slice(text.indexOf('{', start), end));

/** The rules of the component whose own are most like these, if one is. Namesakes in two components match other elements. */
function ofComponent(sheet: ServedCode, rules: CodeRegion[], written: CodeRegion[], text: string): CodeRegion[] {
  const scopes = new Map<string, CodeRegion[]>();
  for (const rule of rules) {
    const scope = scopeOf(sheet, rule);
    if (scope) scopes.set(scope, [...(scopes.get(scope) ?? []), rule]);
  }
  const likeness = (own: CodeRegion[]) =>
    written.reduce(
      (sum, rule) => {
        const namesakes = own.filter(({ name }) => name === rule.name);
        const isSame = namesakes.some((one) => bodyOf(sheet.text, one) === bodyOf(text, rule));
        return sum + Math.min(1, namesakes.length) + Number(isSame);
      },
      -own.filter(({ name }) => !written.some((rule) => rule.name === name)).length,
    );
  const [best, next] = [...scopes.values()]
    .map((own) => ({ own, score: likeness(own) }))
    .sort((one, other) => other.score - one.score);
  return best && best.score > Math.max(0, next?.score ?? 0) ? best.own : [];
}

function scopeOf({ text }: ServedCode, { start }: CodeRegion): string | undefined {
  return text
    .slice(start, text.indexOf('{', start))
    .match(SCOPE)?.[0]
    .replace(/^:where\(|\)$/g, '');
}

/** Vite's builds have no maps for styles, so a rule is known by its name: namesakes match the same elements. */
export function bySelector(sheet: ServedCode, rules: CodeRegion[], changed: ChangedFile): SourceMapping {
  const { regions, text, file } = changed.source;
  const written = regions.filter(({ kind }) => kind === 'rule');
  const mayBeScoped = /\.(?:svelte|astro)$|\.component\./.test(file) || /<style[^>]* scoped/.test(text);
  const unscoped = rules.filter((rule) => !scopeOf(sheet, rule));
  const scoped = mayBeScoped && written.length > 0 ? ofComponent(sheet, rules, written, text) : [];
  const isOnlyScoped = file.endsWith('.vue') && !/<style(?![^>]* scoped)/.test(text);
  const sent = new Map([...(isOnlyScoped ? [] : unscoped), ...scoped].map(({ name, start }) => [name, start]));
  const points = written.flatMap(({ name, start }): SourceMapping['points'] =>
    sent.has(name) ? [[sent.get(name) as number, start]] : [],
  );
  return { changed, start: 0, points: 2 * points.length >= written.length ? points : [] };
}
