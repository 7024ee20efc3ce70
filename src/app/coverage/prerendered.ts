import { fileURLToPath } from 'node:url';
import { escapeRegExp } from '../../core/text.ts';
import { readText } from '../../host/files.ts';

const ENTRY = /\/server\/(?:app(\/.*)?\/(?:page|route)|pages(\/.*?)?(?:\/index)??)\.js$/;

/** Which paths a route of Next's answers, such as `/(shop)/item/[id]`. */
function patternOf(route: string): RegExp {
  const parts = route.split('/').filter((part) => part && !/^[(@]/.test(part));
  const source = parts.map((part) => {
    if (/^\[+\.\.\./.test(part)) return part.startsWith('[[') ? '(?:/.+)?' : '/.+';
    return part.startsWith('[') ? '/[^/]+' : `/${escapeRegExp(encodeURI(part))}`;
  });
  return new RegExp(`^${source.join('')}/?$`);
}

/** Those of a Next build's `scripts` that rendered these pages: each page's entry, and the chunks that it loads. */
export async function scriptsBehind(pages: string[], scripts: string[]): Promise<Set<string>> {
  const behind = new Set<string>();
  for (const url of new Set(scripts.filter((one) => one.startsWith('file:')))) {
    const file = fileURLToPath(url);
    const [isEntry, appRoute, pageRoute] = ENTRY.exec(file) ?? [];
    const pattern = patternOf(pageRoute?.replace(/\/index$/, '') ?? appRoute ?? '');
    if (!isEntry || !(pageRoute === '/_app' || pages.some((page) => pattern.test(page)))) continue;
    const { files = [] } = JSON.parse((await readText(`${file}.nft.json`)) ?? '{}') as { files?: string[] };
    for (const one of [url, ...files.map((name) => new URL(name, url).href)]) behind.add(decodeURI(one));
  }
  return new Set(scripts.filter((url) => url.startsWith('file:') && behind.has(decodeURI(url))));
}
