import type { SourceFile } from './source.ts';
import type { CodeRegion } from './syntax.ts';

/** A condition that picks a route, a method or an action. */
const PICKS_HANDLER =
  /["'`]\/[\w/-]*["'`]|\/\^?\\\/|["'](?:GET|POST|PUT|PATCH|DELETE)["']|\b_?(?:action|intent)\W{0,2}\s*===?\s*["']\w/;
const ASKS_WHO = /\b(?:req|request|ctx|locals)\.user\b|\bsession\b|\b(?:is)?(?:authenticated|logged_?in|signed_?in)\b/i;
const TAKES_REQUEST = /\b(?:req|request|res|response|ctx|reply|event|evt|session)\b|\(e\b|^e\b/;
const HANDLER_NAME = /^(?:(?:on|handle)[A-Z]|handler$|loader$|action$|[A-Z]+$)/;

/** Other languages read a form or a session, or save a record, in the condition itself. */
const READS_REQUEST =
  /\$_(?:POST|GET|REQUEST|SESSION|SERVER|FILES|COOKIE)\b|\brequest\.\w|\bMethod|\bparams\b|valid|\.(?:save|update)\b|user\b|password/i;

/** Whether a condition compares a word with a variable that the file fills from the request. */
function comparesSentValue({ bare }: SourceFile, condition: string): boolean {
  const name = /(\w+)\s*===?\s*["']\w/.exec(condition)?.[1];
  const assignments = name ? bare.match(new RegExp(`\\b${name}\\s*:?=(?!=).*`, 'g')) : [];
  return (assignments ?? []).some((line) => READS_REQUEST.test(line) || /\b(?:Form|Query)\w*[.(]/.test(line));
}

/** Whether a condition in a language that is not parsed picks what to do with a request, or asks who sent it. */
export const picksHandler = (source: SourceFile, condition: string): boolean =>
  [PICKS_HANDLER, ASKS_WHO, READS_REQUEST].some((pattern) => pattern.test(condition)) ||
  comparesSentValue(source, condition);

const NAMES_GUARD = /auth(?!or(?!i[sz]))|log_?in|protect|permission|is_?(?:admin|staff)/i;

/** Whether a line asks who sent a request, or names a guard that does. */
export const speaksOfAccess = (line: string): boolean => ASKS_WHO.test(line) || NAMES_GUARD.test(line);

/** Whether a branch is a handler of its own, or what a sign-in guards, and so more than a case of the code around it. */
export function isHandlerBranch({ text }: SourceFile, { guard, start }: CodeRegion): boolean {
  const condition = guard
    ? text.slice(guard.start, guard.end)
    : (/^case [^:]*/.exec(text.slice(start, start + 200))?.[0] ?? '');
  // What follows `if (!session.user)` only turns a visitor away.
  const isElse = guard && /\belse\s*$|:\s*$/.test(text.slice(guard.end, start));
  const letsIn = ASKS_WHO.test(condition) && condition.startsWith('!') === Boolean(isElse);
  return PICKS_HANDLER.test(condition) || letsIn;
}

/** Whether a function that stopped short of an offset was turned away or left waiting, and did not merely return early. */
export function wasStopped(source: SourceFile, region: CodeRegion, offset: number): boolean {
  const { start, body = start, name = '' } = region;
  const before = source.text.slice(body, offset);
  const isBound = source.regions.some((one) => one.kind === 'binding' && one.body === body);
  const isHandler = isBound || HANDLER_NAME.test(name) || TAKES_REQUEST.test(source.text.slice(start, body));
  return isHandler || ASKS_WHO.test(before) || /\bawait\b/.test(before) || !/\b(?:return|throw)\b/.test(before);
}
