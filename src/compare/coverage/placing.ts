import path from 'node:path';
import { AnyMap, decodedMappings, type TraceMap } from '@jridgewell/trace-mapping';
import type { ServedCode } from '../../core/coverage.ts';
import { percentDecoded } from '../../core/secrets.ts';
import type { ChangedFile } from './changed-file.ts';
import { LineIndex, plain } from './syntax.ts';

/** The part of a changed file that some served code was made from. */
export interface SourceMapping {
  changed: ChangedFile;
  /** Where that part starts in the file. */
  start: number;
  /** Pairs of offsets: in the served text, and in the file. */
  points: [served: number, original: number][];
}

export interface SourceMappings {
  placements: SourceMapping[];
  /** Whether it is known what it was made from. */
  isMapped: boolean;
  /** The files that its map names with other content than they have. */
  mismatched: ChangedFile[];
}

/** Compilers map these to the end of a construct, from code that is outside it. */
const CLOSERS = ')]};,';

export function pathIn(url: string): string {
  return percentDecoded(new URL(url.replace(/^[\w-]+:\/\/[^/]*/, ''), 'file:///').pathname);
}

/** Servers and bundlers put their own folders in front of a path, or leave the project's out. */
export function mayBe(address: string, file: string): boolean {
  const own = `/${file.replace(/^(?:\.\.\/)+/, '')}`;
  return address.endsWith(own) || own.endsWith(address);
}

/** Where in the file a text stands, if it is the whole file or one of its insets. */
function startOf(text: string, address: string, { source, hasTwin }: ChangedFile, line?: number): number | undefined {
  if (text === source.text) return !hasTwin || mayBe(address, source.file) ? 0 : undefined;
  const same = source.insets.filter((inset) => inset.text === text);
  return (same.length > 1 ? same.find(({ start }) => source.lines.lineAt(start) - 1 === line) : same[0])?.start;
}

function verbatim(served: ServedCode, files: ChangedFile[]): SourceMapping[] {
  const text = plain(served.text);
  return files.flatMap((changed) => {
    const start = startOf(text, pathIn(served.url), changed, served.line);
    if (start === undefined) return [];
    const [written, sent] = [new LineIndex(text), new LineIndex(served.text)];
    const points = changed.source.tokensIn({ start, end: start + text.length }).map((token): [number, number] => {
      const line = written.lineAt(token.start - start);
      return [sent.startOf(line) + token.start - start - written.startOf(line), token.start];
    });
    return { changed, start, points };
  });
}

function pointsOf(map: TraceMap, index: number, served: ServedCode, { source }: ChangedFile, start: number) {
  const [sent, written] = [new LineIndex(served.text), new LineIndex(source.text.slice(start))];
  const points: SourceMapping['points'] = [];
  for (const [line, segments] of decodedMappings(map).entries()) {
    for (const [column, from, originalLine = 0, originalColumn = 0] of segments) {
      if (from !== index) continue;
      points.push([sent.startOf(line + 1) + column, start + written.startOf(originalLine + 1) + originalColumn]);
    }
  }
  return points;
}

function mapped(served: ServedCode, text: string, files: ChangedFile[]): SourceMappings {
  const placing: SourceMappings = { placements: [], isMapped: true, mismatched: [] };
  const nameOf = ({ source }: ChangedFile) => path.posix.basename(source.file);
  const named = files.filter((one) => text.includes(nameOf(one)) || text.includes(encodeURI(nameOf(one))));
  if (named.length === 0) return { ...placing, isMapped: text.includes('"mappings"') };
  const map = new AnyMap(text, served.url);
  for (const [index, url] of map.resolvedSources.entries()) {
    // Turbopack adds an extension to what a loader has made.
    const address = pathIn(url).replace(/(?<=\.(?:s?css|less))\.css$/, '');
    const content = map.sourcesContent?.[index];
    for (const changed of named.filter((one) => address.endsWith(`/${nameOf(one)}`))) {
      const byPath = mayBe(address, changed.source.file) && !address.includes('/node_modules/');
      const start = content ? startOf(plain(content), address, changed) : byPath ? 0 : undefined;
      if (start !== undefined)
        placing.placements.push({ changed, start, points: pointsOf(map, index, served, changed, start) });
      else if (byPath) placing.mismatched.push(changed);
    }
  }
  return placing;
}

/** Finds the changed files in a script or a style sheet: by its text where that is theirs, else through its source map. */
export async function place(served: ServedCode, files: ChangedFile[]): Promise<SourceMappings> {
  const placing: SourceMappings = { placements: verbatim(served, files), isMapped: false, mismatched: [] };
  const text = await served.map?.();
  try {
    if (text) {
      const found = mapped(served, text, files);
      const isNew = ({ changed }: SourceMapping) => !placing.placements.some((one) => one.changed === changed);
      Object.assign(placing, found, { placements: [...placing.placements, ...found.placements.filter(isNew)] });
    }
  } catch {
    // A damaged map is no map.
  }
  for (const one of placing.placements) {
    one.points = one.points.filter(([, original]) => !CLOSERS.includes(one.changed.source.text[original] ?? ')'));
  }
  return placing;
}
