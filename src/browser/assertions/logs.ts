import fs from 'node:fs/promises';
import { type ConsoleEntry, isFetched, type RequestEntry, requestFailed } from '../../core/capture.ts';
import { plural } from '../../core/text.ts';
import { fails, OK } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { AssertionHandler } from './handler.ts';

const requestsOf = ({ logs }: FlowContext): RequestEntry[] => logs.flatMap(({ requests }) => requests);

export function excluder(patterns: string[] = []): (text: string) => boolean {
  const compiled = patterns.map((pattern) => new RegExp(pattern));
  return (text) => compiled.some((pattern) => pattern.test(text));
}

/** A refusal that the flow itself asks for, by a mock or by `acceptStatuses`, is no fault of the app. */
export function isExpected({ flow }: FlowContext, { mocked, url, status }: RequestEntry): boolean {
  return (
    Boolean(mocked) ||
    flow.assertions.some(
      (one) =>
        one.type === 'network_request_success' && url.includes(one.value) && one.acceptStatuses?.includes(status),
    )
  );
}

/** The browser's own console line about a request, which has no place in a script. */
function isAboutRequest({ line, uncaught, text }: ConsoleEntry): boolean {
  return line === undefined && !uncaught && text.startsWith('Failed to load resource');
}

export function unexpectedErrors(ctx: FlowContext): ConsoleEntry[] {
  const failed = requestsOf(ctx).filter(requestFailed);
  const unexpected = new Set(failed.filter((one) => !isExpected(ctx, one)).map(({ url }) => url));
  const expected = new Set(failed.map(({ url }) => url).filter((url) => !unexpected.has(url)));
  const errors = ctx.logs.flatMap((log) => log.errors);
  return errors.filter((error) => !(isAboutRequest(error) && expected.has(error.sourceUrl ?? '')));
}

/** Without the browser's own lines about requests. */
export const scriptErrors = (ctx: FlowContext): ConsoleEntry[] =>
  unexpectedErrors(ctx).filter((error) => !isAboutRequest(error));

export function unexpectedFailures(ctx: FlowContext): RequestEntry[] {
  return requestsOf(ctx).filter((request) => requestFailed(request) && !isExpected(ctx, request));
}

export function describeRequest(
  ctx: FlowContext,
  { method, url, status, outcome, error, refusal }: RequestEntry,
): string {
  if (refusal && status < 400)
    return `${method} ${ctx.shortUrl(url)} was refused by the browser: ${ctx.quote(refusal)}`;
  const endings = {
    finished: `answered ${status}`,
    pending: status ? `answered ${status}` : 'has had no answer',
    cancelled: 'was cancelled by the page',
    dropped: status >= 400 ? `answered ${status}` : `failed: ${error}`,
  };
  return `${method} ${ctx.shortUrl(url)} ${endings[outcome]}`;
}

const andMore = (count: number, noun: string): string =>
  count > 1 ? ` (and ${plural(count - 1, `more ${noun}`)})` : '';

/** A pattern may match an error with or without its "Uncaught Error: ", or the address of a failed request. */
export function notExcludedBy(patterns?: string[]): (error: ConsoleEntry) => boolean {
  const isExcluded = excluder(patterns);
  const bare = ({ uncaught, text }: ConsoleEntry) => (uncaught ? text.replace(/^Uncaught (?:\w*Error: )?/, '') : text);
  return (error) => ![error.text, (isAboutRequest(error) && error.sourceUrl) || bare(error)].some(isExcluded);
}

export const noConsoleErrors: AssertionHandler<'no_console_errors'> = async ({ exclude }, ctx) => {
  const errors = unexpectedErrors(ctx).filter(notExcludedBy(exclude));
  const first = errors.find(({ uncaught }) => uncaught) ?? errors[0];
  if (!first) return OK;
  const address = isAboutRequest(first) && first.sourceUrl ? ` ${ctx.shortUrl(first.sourceUrl)}` : '';
  const summary = `${ctx.quote(first.text, 240)}${address}${andMore(errors.length, 'error')}`;
  const hint = 'Fix the error; list it under "exclude" only if it is not the app\'s.';
  return { ...fails('console_error', summary, hint, { errors: [first] }), final: true };
};

function requestsFailed(ctx: FlowContext, requests: RequestEntry[], wanted = '') {
  const [first] = requests as [RequestEntry];
  const summary = `${describeRequest(ctx, first)}${wanted}${andMore(requests.length, 'request')}.`;
  return fails('network_failure', summary, 'Fix the endpoint, or the request that the page sends.', { requests });
}

function endOfRedirects(ctx: FlowContext, request: RequestEntry): RequestEntry {
  const next = ctx.logs.map(({ redirects }) => redirects.get(request)).find(Boolean);
  return next ? endOfRedirects(ctx, next) : request;
}

export const networkRequestSuccess: AssertionHandler<'network_request_success'> = async (assertion, ctx) => {
  const { value, acceptStatuses } = assertion;
  const matching = requestsOf(ctx).filter(({ url }) => url.includes(value));
  const accepts = (status: number) => (acceptStatuses?.length ? acceptStatuses.includes(status) : status < 400);
  const isRefused = (one: RequestEntry) =>
    (requestFailed(one) && one.status < 400) || (one.status > 0 && !accepts(one.status));
  const refused = matching.filter(isRefused);
  const wanted = acceptStatuses?.length ? `, not ${acceptStatuses.join(' or ')}` : '';
  if (refused.length) return { ...requestsFailed(ctx, refused, wanted), final: true };

  const ends = matching.map((request) => endOfRedirects(ctx, request)).filter(({ url }) => !url.includes(value));
  const deadEnds = ends.filter((end) => requestFailed(end) && !acceptStatuses?.includes(end.status));
  if (deadEnds.length) return { ...requestsFailed(ctx, deadEnds, ', after a redirect'), final: true };

  // A page that polls always has its latest request open; one that hangs is another matter.
  const answered = matching.filter(({ status }) => status > 0);
  const answersLike = ({ url, method }: RequestEntry) =>
    answered.filter((one) => one.url.split('?')[0] === url.split('?')[0] && one.method === method).length;
  const isRoutine = (one: RequestEntry) =>
    Date.now() - one.at < ctx.shared.settings.settleTimeoutMs && answersLike(one) > 1;
  // A page may cancel a read that it no longer needs, but a write that it gave up on is lost.
  const isOwed = (one: RequestEntry) =>
    one.outcome === 'pending' ? !isRoutine(one) : one.method !== 'GET' && answersLike(one) === 0;
  const open = [...matching, ...ends].filter((one) => one.status === 0 && isOwed(one));
  if (open.length) return requestsFailed(ctx, open);
  if (answered.length) return OK;
  if (matching.length) return requestsFailed(ctx, matching);

  const calls = requestsOf(ctx).filter(isFetched);
  const made = [...new Set(calls.map(({ url }) => ctx.shortUrl(url, 60)))].slice(-3).join(', ');
  const summary = `The flow made no request to "${ctx.quote(value)}"${made && `; it called ${made}`}.`;
  return fails('network_failure', summary, 'Fix the handler that should send it, or the expected address.');
};

export const noFailedRequests: AssertionHandler<'no_failed_requests'> = async ({ exclude }, ctx) => {
  const isExcluded = excluder(exclude);
  const failed = unexpectedFailures(ctx).filter(({ url }) => !isExcluded(url));
  return failed.length ? { ...requestsFailed(ctx, failed), final: true } : OK;
};

export const fileDownloaded: AssertionHandler<'file_downloaded'> = async ({ value = '', contains }, ctx) => {
  const downloads = ctx.logs.flatMap((log) => log.downloads);
  const names = ctx.quote(downloads.map(({ download }) => download.suggestedFilename()).join(', '));
  let fault = names ? `No download is named "${value}"; the flow got ${names}.` : 'The flow downloaded nothing.';
  for (const { download, file, error } of downloads) {
    const name = download.suggestedFilename();
    if (!name.includes(value)) continue;
    if (file && (!contains || (await fs.readFile(file)).includes(contains))) return OK;
    const state = file ? `lacks "${ctx.quote(contains ?? '')}"` : error ? 'broke off' : 'has not finished';
    fault = `The download ${ctx.quote(name)} ${state}.`;
  }
  return fails('assertion_failed', fault, 'Fix the link or the handler that should deliver the file.');
};
