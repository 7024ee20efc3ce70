import { pathToFileURL } from 'node:url';
import { clip, plainText } from '../../core/text.ts';

const MOST_LINES = 10;
/** Python's exception comes after its frames, and a short answer shows only the first few lines. */
const MOST_FRAME_LINES = 4;
const LINE_LENGTH = 240;

/** What package managers, runtimes and bundlers print around an error, whatever the error is. */
const NOISE = [
  /^[\s^~|│╭╰╯─┬·:{}[\](),-]*$/,
  /^\s*at (?:.*(?:node:|node_modules\/|<anonymous>\)?$|\(https?:|\(index \d+\))|new Promise)/,
  /^(?:node:internal\/|Node\.js v\d|\(node:\d+\)|\(Use `node --trace|> \S+@\S* |\$ |\[earlier output)/,
  /^\s*(?:throw err;|throw er;|triggerUncaughtException\(|throw new ERR_|errors: \[Getter|\.\.\. \d+ (?:more|lines))/,
  /^npm (?:warn|notice)\b/i,
  /^npm (?:error|ERR!)(?:\s*$| (?:A complete log|Lifecycle script|code \d|path |workspace |location |command ))/,
  /ELIFECYCLE|ERR_PNPM_RECURSIVE_RUN|^error Command failed with exit code|^info Visit https|^error: script ".*" exited/,
];

/** These mark where the errors begin, but say nothing about them. */
const BANNER =
  /Build failed (?:in \d|with \d)|Turbopack build failed with|^\s*(?:error during build:|> Build error occurred|Failed to compile\.|Stack trace:)$/;

const ERROR_LINE =
  /(?:\b|[a-z])(?:Error|Exception)\b|\b(?:error|fatal)\b(?![-/]|\.\w)|ERROR|ERR[_!]|FATAL|[Ff]ailed to |[Bb]uild failed|not found|[Cc]ould not resolve|Cannot find|denied|[✘⨯×✗]/;
const WARNING_LINE = /^\W*(?:\w*warn|deprecat)|\b0 errors?\b|^[✓✔]/i;
/** Node prints the place and the source line above the error itself, as do Next and Svelte. */
const PLACE_LINE = /^(?:\.\/\S+|\S*[\w\])]\.\w+:\d+(?::\d+)?)$/;

function relativeTo(folders: string[], text: string): string {
  const prefixes = folders.flatMap((folder) => [pathToFileURL(folder).href, `file://${folder}`, folder]);
  return prefixes.reduce((rest, prefix) => rest.replaceAll(`${prefix}/`, '').replaceAll(prefix, '.'), text);
}

/** Of the last Python traceback: the project's own frames, and the exception. */
function tracebackLines(lines: string[]): string[] | undefined {
  const start = lines.findLastIndex((line) => line.startsWith('Traceback (most recent call last)'));
  if (start < 0) return undefined;
  const rest = lines.slice(start + 1);
  const end = rest.findIndex((line) => !line.startsWith(' '));
  if (end < 0) return undefined;
  const frames = rest
    .slice(0, end)
    .join('\n')
    .split(/\n(?= {2}File ")/);
  const own = frames.filter((frame) => !/^ {2}File "(?:[/<]|[^"]*site-packages)/.test(frame));
  const shown = own.length > 0 ? own : frames.slice(-1);
  return [...shown.flatMap((frame) => frame.split('\n')).slice(-MOST_FRAME_LINES), ...rest.slice(end, end + 2)];
}

/** Of Go's first panic: its message, and the frames in the project's own files. */
function panicLines(lines: string[]): string[] | undefined {
  const start = lines.findIndex((line) => /^panic: |http: panic serving /.test(line));
  const own = lines.slice(start).filter((line) => /^\s+[^\s/]\S*\.go:\d/.test(line));
  return start < 0 ? undefined : [lines[start] ?? '', ...own.map((line) => line.replace(/ \+0x\w+$/, '')).slice(0, 3)];
}

function linesFromFirstError(lines: string[]): string[] | undefined {
  const isError = (line: string) => ERROR_LINE.test(line) && !WARNING_LINE.test(line);
  // Rollup and rolldown explain below their banner, and what was printed above it was got over.
  const banner = lines.findIndex((line) => BANNER.test(line));
  const isExplained = banner >= 0 && lines.slice(banner).some((line) => !BANNER.test(line));
  const first = isExplained ? banner : lines.findIndex(isError);
  if (first < 0) return undefined;
  const place = [first - 1, first - 2].find((index) => PLACE_LINE.test(lines[index] ?? ''));
  return lines.slice(place ?? first);
}

function unindented(lines: string[]): string[] {
  const indent = Math.min(...lines.map((line) => line.search(/\S/)));
  return lines.map((line) => line.slice(indent));
}

/** The few lines of a command's output that say why it failed, with paths from the first of `folders`. */
export function errorLines(output: string, folders: string[]): string[] {
  const lines = relativeTo(folders, plainText(output))
    .split('\n')
    .map((line) => clip(line.trimEnd(), LINE_LENGTH))
    .filter((line) => !NOISE.some((noise) => noise.test(line)));
  const telling =
    tracebackLines(lines) ?? panicLines(lines) ?? linesFromFirstError(lines) ?? lines.slice(-MOST_LINES / 2);
  const causes = telling.filter((line) => !BANNER.test(line));
  return unindented([...new Set(causes.length > 0 ? causes : telling)].slice(0, MOST_LINES));
}
