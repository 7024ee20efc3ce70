import { setTimeout as sleep } from 'node:timers/promises';
import { Resender, type ResentAnswer } from '../../../browser/session/resend.ts';
import { BuildNames } from '../../../compare/traffic/build-names.ts';
import type { AnswerComparer } from '../../../compare/traffic/same-answer.ts';
import type { BrowserRoute } from '../../../core/change.ts';
import type { HttpAnswer, Traffic } from '../../../core/traffic.ts';
import { isAsset, requestMayWrite } from '../../../core/writes.ts';
import { swallow } from '../../../host/debug-log.ts';

interface ResendOptions {
  route: BrowserRoute;
  answers: AnswerComparer;
  /** The head's answers for scripts and the like, which the flows of one pass share. */
  assets: Map<string, ResentAnswer>;
  /** As `shellsIn` gives them. */
  shells: Set<string | undefined>;
  /** What the flows' pages showed. */
  shown: string;
  /** Waits for the flows that are being played. */
  earlier(): Promise<unknown>;
}

interface Resent {
  /** Why the flows must be played, if they must. */
  difference?: string;
  /** Whether more than files were asked for, so that the server may remember it. */
  askedServer: boolean;
}

/** It comes from the disk, or any cache on the way could have given it. */
const isFile = ({ headers }: HttpAnswer): boolean =>
  'last-modified' in headers || /s-maxage=[1-9]/.test(headers['cache-control'] ?? '');

/** The digests of the pages that are the same at several addresses, as that of a single-page app is. They are files too. */
export function shellsIn(traffic: Traffic[]): Set<string | undefined> {
  const pages = traffic
    .flatMap(({ requests }) => requests)
    .filter(({ resourceType, answer }) => resourceType === 'document' && answer.status === 200);
  const first = new Map(pages.map(({ url, answer }) => [answer.digest, new URL(url).pathname]));
  return new Set(
    pages.flatMap(({ url, answer }) => (first.get(answer.digest) === new URL(url).pathname ? [] : answer.digest)),
  );
}

/** Sends the head what a chain of flows asked of the base, until an answer is not the same. */
export async function resendTraffic({ requests, foreign }: Traffic, options: ResendOptions): Promise<Resent> {
  const { route, answers, assets, shells, shown, earlier } = options;
  // It has a cookie jar, which no other flow may fill.
  await using resender = await Resender.open(route);
  const names = new BuildNames();
  let askedServer = false;
  let laterMs: number | undefined;
  for (const request of requests) {
    const [{ method, at }, url] = [request, names.forHead(request.url)];
    // A write that takes no time would overtake earlier flows, and what it stores would have no time to expire.
    if (laterMs !== undefined) await sleep(Math.max(0, at + laterMs - Date.now()));
    else if (requestMayWrite(method, url)) laterMs = await earlier().then(() => Date.now() - at);
    const head = (method === 'GET' && assets.get(url)) || (await resender.send({ ...request, url }).catch(swallow));
    const isOfFile = method === 'GET' && head !== undefined && isFile(head);
    if (isOfFile && isAsset(url)) assets.set(url, head);
    const isSame = head && (await answers.isSame(request, head, names).catch(swallow));
    askedServer ||= !isOfFile && !(isSame && method === 'GET' && shells.has(request.answer.digest));
    if (!isSame) return { difference: `${method} ${url} is answered otherwise`, askedServer };
  }
  const name = names.replaced.find((one) => [shown, ...foreign].some((text) => text.includes(one)));
  return { difference: name && `${name} has another name`, askedServer };
}
