import fs from 'node:fs/promises';
import path from 'node:path';
import { isFetched } from '../../core/capture.ts';
import { answerFile, type HttpAnswer, isTextAnswer, type RecordedRequest } from '../../core/traffic.ts';
import { type BuildNames, type MaskedText, maskNames } from './build-names.ts';
import { isSameText } from './same-text.ts';

const OF_THE_CONNECTION = /^(?:connection|keep-alive|transfer-encoding)$/;

/** They tell how and when one answer was carried, so no page can count on their values. */
const OF_THE_CARRIAGE =
  /^(?:date|age|content-(?:length|encoding)|server-timing|x-(?:runtime|request-id|response-time|nextjs-cache))$/;

/** Each copy of a file has its own, but whether there is one decides what the browser keeps. */
const STAMP = /^(?:etag|last-modified)$/;

/** Two plays of one flow differ by as much. More could run into a script's time limit, or reverse a race. */
const JITTER_MS = 100;

/** Two bytes that are no letters must not be taken for the same. */
const STRICT_UTF8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** A script can read every header of what it has fetched. */
function headerText({ status, headers }: HttpAnswer, isRead: boolean, stampsCount: boolean): MaskedText {
  const lines = Object.entries(headers).flatMap(([name, value]) => {
    if (OF_THE_CONNECTION.test(name)) return [];
    if (OF_THE_CARRIAGE.test(name)) return isRead ? name : [];
    // The browser puts a repeated header's values on lines, and others put commas between them.
    return STAMP.test(name) && !stampsCount ? name : `${name}: ${value.replaceAll('\n', ', ')}`;
  });
  return maskNames([status, ...lines.sort()].join('\n'));
}

/** Tells whether the head's answers would do to a page what the base's did. */
export class AnswerComparer {
  /** Many flows load the same files. */
  readonly #texts = new Map<string, MaskedText>();

  constructor(private readonly scratch: string) {}

  async #textOf(digest: string, body?: Buffer): Promise<MaskedText> {
    const text =
      this.#texts.get(digest) ??
      maskNames(STRICT_UTF8.decode(body ?? (await fs.readFile(path.join(this.scratch, answerFile(digest))))));
    this.#texts.set(digest, text);
    return text;
  }

  /** It throws for a text that is no UTF-8. */
  async isSame(request: RecordedRequest, head: HttpAnswer & { body: Buffer }, names: BuildNames): Promise<boolean> {
    const [{ answer, idle }, isRead] = [request, isFetched(request)];
    if (isRead && Math.abs(head.durationMs - answer.durationMs) > JITTER_MS) return false;
    // A body that names a new build has a new stamp for that.
    const stampsCount = isRead && (!answer.digest || answer.digest === head.digest);
    const headersOf = (one: HttpAnswer) => headerText(one, isRead, stampsCount);
    if (!isSameText(headersOf(answer), headersOf(head), names)) return false;
    if (!answer.digest || !head.digest || !isTextAnswer(answer)) return !answer.digest || answer.digest === head.digest;
    const text = await this.#textOf(head.digest, head.body);
    return isSameText(await this.#textOf(answer.digest), text, names, idle);
  }
}
