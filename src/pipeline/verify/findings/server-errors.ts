// What a server's own log says went wrong.
import path from 'node:path';
import type { Capture } from '../../../core/capture.ts';
import type { Cause, Finding } from '../../../core/finding.ts';
import { clip, oneLine } from '../../../core/text.ts';
import { readText } from '../../../host/files.ts';

/** As Node, Python, Ruby, PHP and Go begin to tell of an exception. */
const ERROR_LINE =
  /^\W*[\w.]*(?:Error|Exception|NotFound)\b.*:|^error: |^[\w:]+Error \(| - [\w:]+(?:Error|::E[A-Z]+) - |\bPHP (?:Fatal|Parse) error:|\bpanic serving /;

const hasServerError = ({ requests }: Capture): boolean => requests.some(({ status }) => status >= 500);

/** What the server printed about an error, which is the cause behind a 500. */
export async function serverCause(scratch: string, capture: Capture): Promise<Cause[]> {
  const { artifacts } = capture;
  if (!artifacts.serverLog || !hasServerError(capture)) return [];
  const lines = ((await readText(path.join(scratch, artifacts.serverLog))) ?? '')
    .split('\n')
    .map((line) => oneLine(line.replace(/^\[[\w.-]+\] /, '')));
  const error = lines.find((line) => ERROR_LINE.test(line));
  const isOwnFrame = (line: string) =>
    /^(?:at |File ")/.test(line) && !/node_modules|node:|https?:|-packages|\/lib\/python/.test(line);
  const frame = lines.find((line) => line.startsWith('at ') && isOwnFrame(line)) ?? lines.findLast(isOwnFrame);
  if (!error) return [];
  const place = frame ? ` (${clip(frame.replace('file://', ''), 100)})` : '';
  return [{ code: 'server_error', summary: `The server said: ${clip(error, 160)}${place}` }];
}

/** PHP sends a page as it goes, so a script that dies half way has answered 200. Its two logs word that differently. */
const FATAL_ERROR = /(?:PHP (?:Fatal|Parse) error: +|\[200\]: [A-Z]+ \S+ - (?=Uncaught))(.+)/g;
const MOST_FATAL_ERRORS = 20;

export function fatalErrorsIn(log: string): string[] | undefined {
  const errors = new Set([...log.matchAll(FATAL_ERROR)].map(([, error = '']) => clip(oneLine(error), 200)));
  return errors.size > 0 ? [...errors].slice(0, MOST_FATAL_ERRORS) : undefined;
}

/**
 * Gives each head capture's fatal errors that the base lacks and that no 500 has reported. Flows that run at once share
 * one log, so an error is looked for in all of them.
 */
export function newFatalErrors(heads: Capture[], bases: Capture[]): (head: Capture) => Finding[] {
  const withoutLines = (error: string) => error.replace(/\d+/g, '');
  const told = [...bases, ...heads.filter(hasServerError)].flatMap(({ fatalErrors = [] }) => fatalErrors);
  const known = new Set(told.map(withoutLines));
  return ({ fatalErrors = [] }) =>
    fatalErrors
      .filter((error) => !known.has(withoutLines(error)))
      .map((error) => ({
        code: 'new_error',
        blocking: true,
        summary: `New uncaught error on the server: ${error}`,
        hint: 'The base does not have it: fix it.',
      }));
}
