import type { Config } from '../core/config.ts';
import { type JsonPath, placeName } from './problems.ts';
import { resolveAlias } from './resolve-flow.ts';

const HOLDS_SELECTOR = new Set(['selector', 'frame', 'to', 'mask']);
const HOLDS_ITEMS = new Set(['flows', 'steps', 'assertions', 'to']);

/** Each distinct selector that the flows use, with the first place that uses it. */
export function writtenSelectors(config: Config): Map<string, string> {
  const places = new Map<string, string>();
  const visit = (value: unknown, path: JsonPath, key: string): void => {
    if (Array.isArray(value)) for (const [index, item] of value.entries()) visit(item, [...path, index], key);
    else if (typeof value === 'string' && HOLDS_SELECTOR.has(key)) {
      const selector = resolveAlias(config, value);
      if (!places.has(selector)) places.set(selector, placeName(path));
    } else if (typeof value === 'object' && value && (path.length === 0 || HOLDS_ITEMS.has(key))) {
      for (const [name, field] of Object.entries(value)) visit(field, [...path, name], name);
    }
  };
  visit(config, [], '');
  return places;
}
