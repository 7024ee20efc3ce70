import { namesIn } from '../core/names.ts';
import type { ElementTarget } from '../core/target.ts';

/** What a target says of its element, apart from what it says of the elements around it. */
export interface SelectorParts {
  /** The parts that say where it is: `#cart` and `li`, in `#cart li .remove`. */
  scopes: string[];
  tag?: string;
  name?: string;
  /** `other` is a state, a position or several conditions, which no name can stand for. */
  namedBy: 'handle' | 'class' | 'text' | 'other';
}

const QUOTED = `"[^"]*"|'[^']*'`;
const COMPOUND = new RegExp(
  String.raw`(?:text|xpath)=.*?(?=\s*>>|$)|(?:\[(?:${QUOTED}|[^\]"'])*\]|\((?:${QUOTED}|[^)"'])*\)|${QUOTED}|[^\s>+~])+`,
  'g',
);
const VALUE = String.raw`(?:${QUOTED}|[^\]"']+)`;
const NAMING = {
  handle: new RegExp(
    String.raw`^(?:#[\w-]+|\[(?:id|name|data-[\w-]*(?:test|qa|cy)[\w-]*|aria-label|placeholder)=${VALUE}\]|(?:id|data-testid)=.+|role=\w+\[name=${VALUE}\])$`,
  ),
  class: /^\.[\w-]+$/,
  text: new RegExp(String.raw`^(?:text=.+|${QUOTED}|:(?:has-text|text|text-is)\((?:${QUOTED})\))$`),
};

export function selectorParts(target: ElementTarget): SelectorParts {
  const { testId, selector, role, label } = target;
  if (testId || !selector)
    return { scopes: [], name: namesIn(target)[0], namedBy: testId || role || label ? 'handle' : 'text' };
  const scopes = [...(selector.match(COMPOUND) ?? [])];
  const last = scopes.pop() ?? '';
  const tag = /^[a-z][a-z\d]*(?=[#.[:]|$)/.exec(last)?.[0];
  const own = last.slice(tag?.length);
  const kinds = ['handle', 'class', 'text'] as const;
  const namedBy = (!selector.match(/,(?=[^"']*$)/) && kinds.find((kind) => NAMING[kind].test(own))) || 'other';
  return { scopes, tag, name: own ? namesIn({ selector: own }).at(-1) : undefined, namedBy };
}
