import type { ConsoleEntry } from '../../core/capture.ts';
import { isLibrary, type SourceLocator } from '../diagnose/source-map.ts';

/** What the engine throws at code that is wrong. */
const PROGRAMMING_ERROR = /^(?:Type|Reference|Range)Error\b/;
/** The request is judged itself, and a page that is left breaks off its own. */
const ABOUT_A_REQUEST =
  /^(?:Abort|Axios|Fetch|HTTP|Network|Timeout)Error\b|Failed to fetch|\b(?:status|HTTP|code)\b\W*(?:code )?[45]\d\d\b/i;
/** Without a source map, the app and its framework are one file. */
const BUILT =
  /[.-](?=[a-z]*[A-Z\d])[\w-]{8,}\.m?js:|\b(?:bundle|vendor|chunk|min|dist|vue|p?react|angular)\b.*\.m?js:|\.m?js:[12]$/;

const fileOf = (place = ''): string => place.replace(/:\d+$/, '');

/** Whether a logged exception is one that a framework caught, and not one that the app raised and dealt with in one file. */
export async function isUnhandled(entry: ConsoleEntry, sources: SourceLocator): Promise<boolean> {
  const { exception } = entry;
  if (!exception || ABOUT_A_REQUEST.test(exception)) return false;
  if (PROGRAMMING_ERROR.test(exception)) return true;
  const [raised, logged] = [await sources.locate(entry), await sources.locate({ ...entry, stack: '' })];
  return !logged || isLibrary(logged) || BUILT.test(logged) || fileOf(raised) !== fileOf(logged);
}
