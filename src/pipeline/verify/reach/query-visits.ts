// A page may act on a part of its address that no link gives, such as `?error=empty`.
import { isCode } from '../../../compare/coverage/file-kinds.ts';
import { routeLeads } from '../../../compare/coverage/route-leads.ts';
import { escapeRegExp } from '../../../core/text.ts';
import { addressMayWrite } from '../../../core/writes.ts';
import { pathnameOf } from '../sign-in/recognise.ts';
import { type PathStart, pathTo, type SearchPath, visit } from './path.ts';
import type { SearchContext, TriedPath } from './scout.ts';

/** As PHP, Django, Flask, Express, Go and the browser read one. */
const READS_PARAMETER =
  /(?:\$_GET|request\.(?:GET|args)|\breq(?:uest)?\.query|searchParams|Query\(\))(?:(?:\.(?:get|has)\(|\[)\s*["'](\w+)["']|\.(\w+)\b(?!\())/gi;
const MOST_VISITS = 3;

/** The parameters that the changed lines read, each with the first value that its file compares it with. */
function parametersIn(changedLines: string[], text: string): [name: string, value: string][] {
  const names = changedLines.flatMap((line) =>
    [...line.matchAll(READS_PARAMETER)].map((found) => found[1] ?? found[2] ?? ''),
  );
  return [...new Set(names)].map((name) => {
    const compared = new RegExp(String.raw`\b${escapeRegExp(name)}\b["'\])]{0,3}\s*===?\s*["']([\w-]+)["']`);
    return [name, compared.exec(text)?.[1] ?? '1'];
  });
}

/** The pages that the changed code answers with, each with such a parameter added. */
export async function queryVisits({ tracker }: SearchContext, tried: TriedPath[]): Promise<SearchPath[]> {
  const { files = [], units = [] } = tracker.ledger ?? {};
  const parameters = files.flatMap(({ source, hunks }) =>
    parametersIn(
      hunks.flat().flatMap(({ mark, text }) => (mark === '+' ? text : [])),
      source.text,
    ),
  );
  if (parameters.length === 0) return [];
  const leads = routeLeads(units, await tracker.readTree(isCode));
  const pages: (Pick<PathStart, 'useState' | 'user'> & { route: string })[] = [
    ...tried.flatMap(({ page, path }) => (page && path.start.useState ? { ...path.start, route: page.route } : [])),
    ...[...tracker.pages].flatMap(([label, { route }]) => (label === route ? { route } : [])),
  ];
  const page = pages.find(({ route }) => leads.some(({ pattern }) => pattern.test(pathnameOf(route))));
  if (!page) return [];
  const routes = parameters.flatMap(([name, value]) => {
    const url = new URL(page.route, 'http://app');
    if (url.searchParams.has(name)) return [];
    url.searchParams.set(name, value);
    return url.pathname + url.search;
  });
  return routes
    .filter((route) => !addressMayWrite(route))
    .slice(0, MOST_VISITS)
    .map((route) => pathTo(visit(route, page)));
}
