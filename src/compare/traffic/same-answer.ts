import fs from 'node:fs/promises';
import path from 'node:path';
import { answerFile, type HttpAnswer, isTextAnswer, type RecordedRequest } from '../../core/traffic.ts';
import { type BuildNames, type MaskedText, maskNames } from './build-names.ts';
import { isSameText } from './same-text.ts';

/** They tell how and when an answer was carried, and decide nothing on a page. */
const OF_THE_CARRIAGE =
  /^(?:date|age|connection|keep-alive|transfer-encoding|content-(?:length|encoding)|server-timing|x-(?:runtime|request-id|response-time|nextjs-cache))$/;

/** Each copy of a file has its own, but whether there is one decides what the browser keeps. */
const STAMP = /^(?:etag|last-modified)$/;

/** Two bytes that are no letters must not be taken for the same. */
const STRICT_UTF8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

function headerText({ status, headers }: HttpAnswer): MaskedText {
  const lines = Object.entries(headers).flatMap(([name, value]) =>
    // The browser puts a repeated header's values on lines, and others put commas between them.
    OF_THE_CARRIAGE.test(name) ? [] : `${name}: ${STAMP.test(name) ? '' : value.replaceAll('\n', ', ')}`,
  );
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
  async isSame(
    { answer, idle }: RecordedRequest,
    head: HttpAnswer & { body: Buffer },
    names: BuildNames,
  ): Promise<boolean> {
    if (!isSameText(headerText(answer), headerText(head), names)) return false;
    if (!answer.digest || !head.digest || !isTextAnswer(answer)) return !answer.digest || answer.digest === head.digest;
    const text = await this.#textOf(head.digest, head.body);
    return isSameText(await this.#textOf(answer.digest), text, names, idle);
  }
}
