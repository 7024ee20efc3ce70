// From a changed line to the routes that lead to it, by the names that the code between them spells out.
import path from 'node:path';
import { escapeRegExp } from '../../core/text.ts';
import { mentionOfFile } from '../seen/mentions.ts';
import { hasWord } from '../seen/start-text.ts';
import { type ChangedUnit, namesWanted } from '../seen/units.ts';
import { prefixesOf } from './route-prefixes.ts';

/** A route as its code writes it, perhaps with parameters, and perhaps without the prefix that it is mounted under. */
export interface RouteLead {
  /** Matches the end of a path that it answers. */
  pattern: RegExp;
  /** Set if it can be opened as it is. */
  address?: string;
  /** Its last fixed part. */
  word?: string;
}

const VERBS = 'get|post|put|patch|delete|all|route|match|handle(?:func)?';
const ROUTE_LINES = [
  new RegExp(String.raw`\b(?<verb>${VERBS})\b[( ]\s*["'\x60](?:[A-Z]+ )?(?<route>/[^"'\x60]*)["'\x60]`, 'i'),
  /["'`](?<verb>GET|POST|PUT|PATCH|DELETE) (?<route>\/[^"'`]*)["'`]/,
  /\b(?:re_)?(?:path|url)\(\s*r?["']\^?(?<route>[^"'$]*)\$?["']\s*,/,
  /(?:\bpath\s*[:=]\s*\{?|===?\s*|\bcase\s+)["'](?<route>\/[^"']*)["']/,
];
const DECLARED =
  /\b(?:def|class|func|function|fn)\s+(?:\([^)]*\)\s*)?(\w+)|\b(?:const|let|var|exports\.)\s*(\w+)\s*=|^\s*(?:async\s+)?(?!if\b|for\b|while\b|switch\b|catch\b)(\w+)\s*(?:\([^()]*\)\s*\{|:\s*(?:async\s*)?(?:function|\())/;
const IMPORT = /^\s*(?:import|from|use)\b|\brequire\(|^\s*(?:module\.)?exports\s*=/;
const PARAMETER = /\(\?P?<\w+>[^)]*\)|:\w+(?:\([^)]*\))?\??|<[^>]+>|\{[^}]+\}|\*\w*/;
const PHP_PAGE =
  /^(?:(?:public|www|htdocs|web|public_html)\/)?((?!(?:public|www|src|app|lib|inc\w*|templates?|views?|config|classes|partials|components)\/).+\.php)$/;
const NO_CALLER = /(?:^|\/)(?:tests?|spec|__tests__|migrations)\/|\.(?:test|spec)\.|\.(?:md|json|css|lock)$/;
const [MOST_PLACES, MOST_HOPS, MOST_UNITS] = [40, 3, 10];

function leadOf(route: string, verb = 'get', line = ''): RouteLead {
  const parts = route.replace(/^\/|\/$/g, '').split(PARAMETER);
  const isOpened =
    parts.length === 1 && !/^(?:post|put|patch|delete)$/i.test(verb) && !/methods=\[['"]POST['"]\]/.test(line);
  return {
    pattern: new RegExp(`${parts.join('') || parts.length > 1 ? '' : '^'}/${parts.map(escapeRegExp).join('[^/]+')}/?$`),
    address: isOpened ? encodeURI(route.replace(/^\/?/, '/')) : undefined,
    word: parts.join('/').split('/').findLast(Boolean),
  };
}

/** A route under each prefix that its file is mounted at, and then as it is written. */
function leadsOf(route: string, file: string, tree: Map<string, string>, verb?: string, line?: string): RouteLead[] {
  const mounted = prefixesOf(file, tree).map((prefix) => leadOf(path.posix.join('/', prefix, route), verb, line));
  return [...mounted, { ...leadOf(route, verb, line), ...(mounted.length > 0 && { address: undefined }) }];
}

function leadsIn(line: string, file: string, tree: Map<string, string>): RouteLead[] {
  const { verb, route } = ROUTE_LINES.map((one) => one.exec(line)?.groups).find(Boolean) ?? {};
  return route === undefined ? [] : leadsOf(route, file, tree, verb, line);
}

export interface AnsweredRequest {
  method: string;
  pathname: string;
}

/** Whether a request is one for a route, such as `post /notes/:id`. A form sends any write as a POST. */
export function answeredBy(declared: string, file: string, tree: Map<string, string>) {
  const [verb = '', route = ''] = declared.split(' ');
  const leads = leadsOf(route, file, tree);
  const patterns = (leads.length > 1 ? leads.slice(0, -1) : leads).map(({ pattern }) =>
    verb === 'use' ? new RegExp(pattern.source.replace(/\\\/\?\$$/, '(?:/|$$)')) : pattern,
  );
  const takesAny = /^(?:use|all|route)$/.test(verb);
  return ({ method, pathname }: AnsweredRequest): boolean =>
    (takesAny || (verb === 'get') === (method === 'GET')) && patterns.some((one) => one.test(pathname));
}

/** A line, the lines that open the blocks around it, and their decorators. A call that is broken over lines has its first argument. */
function headersOf(lines: string[], at: number): string[] {
  const headers: string[] = [];
  let [depth, below] = [Infinity, at];
  for (let line = at; line >= 0; line--) {
    const text = lines[line] ?? '';
    const indent = text.search(/\S/);
    const isDecorator = /^\s*(?:@|#\[)/.test(text) && line + 1 === below;
    const isChained = /^\s*\.route\(/.test(text) && /^\s*\./.test(lines[below] ?? '');
    const belongs = indent < depth || (indent === depth && (isDecorator || isChained));
    if (indent < 0 || !belongs || /^\s*[)}\]]/.test(text)) continue;
    headers.push(/\(\s*$/.test(text) ? text + (lines[line + 1] ?? '') : text);
    [depth, below] = [indent, line];
  }
  return headers;
}

interface SourcePlace {
  file: string;
  at: number;
  hops: number;
}

function ownPlace({ changed: { source }, offsets: [offset = 0] }: ChangedUnit): SourcePlace {
  return { file: source.file, at: source.lines.lineAt(offset) - 1, hops: 0 };
}

/** Where the rarest class or id that a style rule asks for is given to an element. */
function placesStyledBy(unit: ChangedUnit, tree: Map<string, string>): SourcePlace[] {
  const givers = (name: string) => {
    const gives = new RegExp(`\\b(?:class(?:Name)?|id)=["'{][^"'<>]{0,200}(?<![\\w-])${escapeRegExp(name)}(?![\\w-])`);
    return [...tree].flatMap(([file, text]) => {
      const at =
        NO_CALLER.test(file) || !text.includes(name) ? -1 : text.split('\n').findIndex((line) => gives.test(line));
      return at < 0 ? [] : { file, at, hops: 0 };
    });
  };
  return namesWanted(unit).flatMap(
    (names) => names.map(givers).sort((one, other) => one.length - other.length)[0] ?? [],
  );
}

/** The routes that answer with the code at these places, or with what calls or renders it. */
function leadsFrom(starts: SourcePlace[], tree: Map<string, string>): RouteLead[] {
  const leads: RouteLead[] = [];
  const sought = new Set<string>();
  const places = [...starts];
  for (const { file, at, hops } of places) {
    const headers = headersOf((tree.get(file) ?? '').split('\n'), at);
    const routes = headers.flatMap((line) => leadsIn(line, file, tree));
    // A list of imported names may go on over many lines.
    if (hops > 0 && headers.slice(1).some((line) => /^\s*(?:import|from)\b|^(?:const|let|var) \{\s*$/.test(line)))
      continue;
    const page = !/\bfunction\b|\bclass +\w/.test(headers.join()) && PHP_PAGE.exec(file)?.[1];
    leads.push(...(page ? [leadOf(page)] : routes));
    if (routes.length > 0 || hops === MOST_HOPS) continue;
    const declared = headers.flatMap((line) => DECLARED.exec(line)?.slice(1).find(Boolean) ?? []).slice(-2);
    const isCode = /\.(?:[cm]?[jt]s|py|rb|go|php)$/.test(file);
    const stem = path.posix.basename(file).replace(/^_|\..*/g, '');
    const ownName = file.endsWith('.css') ? path.posix.basename(file) : stem;
    const names = [...declared, ...(isCode && declared.length > 0 ? [] : [ownName])];
    // A PHP file is named for a common word, which counts only where it is spelt as a file. A link does not run a page.
    const [isPhp, namesFile] = [file.endsWith('.php'), mentionOfFile(file)];
    const loads = (line: string, from: string) =>
      namesFile(line, from) && (!page || /\b(?:include|require)/.test(line));
    for (const name of names.filter((one) => one.length > 3 && !sought.has(one))) {
      sought.add(name);
      for (const [other, text] of tree) {
        if (NO_CALLER.test(other) || !hasWord(text, name)) continue;
        for (const [line, words] of text.split('\n').entries()) {
          const isNamed = hasWord(words, name) && (declared.includes(name) || !isPhp || loads(words, other));
          const isUse = isNamed && (isPhp || !IMPORT.test(words)) && !DECLARED.exec(words)?.includes(name);
          if (isUse && places.length < MOST_PLACES) places.push({ file: other, at: line, hops: hops + 1 });
        }
      }
    }
  }
  return leads;
}

/** The routes that lead to these units. */
export function routeLeads(units: ChangedUnit[], tree: Map<string, string>): RouteLead[] {
  const first = units.slice(0, MOST_UNITS);
  const styled = leadsFrom(first.flatMap((unit) => placesStyledBy(unit, tree)).slice(0, MOST_UNITS), tree);
  // Every page may load a style sheet, so that says less than where its classes are given.
  const isPlaced = (unit: ChangedUnit) =>
    styled.length > 0 && unit.changed.source.kind === 'style' && namesWanted(unit).flat().length > 0;
  const own = leadsFrom(first.filter((unit) => !isPlaced(unit)).map(ownPlace), tree);
  const leads = new Map([...own, ...styled].map((lead) => [`${lead.pattern}${lead.address}`, lead]));
  // The app's controls may still lead to a route that the change has moved.
  const former = [...new Set(first.map(({ changed }) => changed))].flatMap(({ source, hunks }) =>
    hunks.flat().flatMap(({ mark, text }) => (mark === '-' ? leadsIn(text, source.file, tree) : [])),
  );
  return [...leads.values(), ...former.map((lead) => ({ ...lead, address: undefined }))];
}
