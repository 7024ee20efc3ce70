import type { Node, Rule } from 'postcss';
import scss from 'postcss-scss';
import { blanked, type Region, type Syntax, wordsIn } from './syntax.ts';

/** A selector as a minifier would leave it, with those of the rules around it. */
function nameOf({ selector, parent }: Rule): string {
  const own = selector
    .replace(/\s*([>+~,])\s*/g, '$1')
    .replace(/\s+/g, ' ')
    .replace(/::|["']/g, (mark) => (mark === '::' ? ':' : ''));
  let outer: Node | undefined = parent;
  while (outer && outer.type !== 'rule') outer = outer.parent;
  if (!outer) return own;
  const around = nameOf(outer as Rule);
  return own.includes('&') ? own.replaceAll('&', around) : `${around} ${own}`.replace(/ (?=[>+~])/, '');
}

/** Throws if the text is not CSS or SCSS. */
export function styleSyntax(text: string): Syntax {
  const regions: Region[] = [{ start: 0, end: text.length + 1, kind: 'sheet' }];
  const pieces: string[] = [];
  let copied = 0;
  scss.parse(text, { map: false }).walk((node) => {
    const [start, end] = [node.source?.start?.offset ?? 0, node.source?.end?.offset ?? text.length];
    if (node.type === 'comment' && start >= copied) {
      pieces.push(text.slice(copied, start), blanked(text.slice(start, end)));
      copied = end;
    }
    const isFrame = /keyframes$/.test((node.parent as { name?: string }).name ?? '');
    if (node.type === 'rule' && !isFrame) regions.push({ start, end, kind: 'rule', name: nameOf(node) });
  });
  const tokens = wordsIn(pieces.join('') + text.slice(copied)).filter(({ key }) => !/^[;"']$/.test(key));
  return { tokens, regions };
}
