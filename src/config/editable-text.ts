import fs from 'node:fs/promises';
import jsonc from 'jsonc-parser';
import { DefectError } from '../core/defect.ts';
import { errorCode, unlessMissing } from '../host/files.ts';

/** A user's file, as text that can be written back byte for byte; undefined if there is no such file. */
export async function readEditable(file: string): Promise<string | undefined> {
  try {
    const bytes = await unlessMissing(fs.readFile(file));
    return bytes && new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (error) {
    if (errorCode(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA') {
      throw new DefectError('init_failed', `${file} is not UTF-8 text.`, 'Save it as UTF-8.');
    }
    throw new DefectError('init_failed', `${file} cannot be read (${errorCode(error)}).`, 'Make it a readable file.');
  }
}

export function lineEnding(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

export function splitByteOrderMark(text: string): [mark: string, rest: string] {
  return text.startsWith('\ufeff') ? ['\ufeff', text.slice(1)] : ['', text];
}

export const jsonIndent = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';

/** Sets a value in the file's own layout, and keeps its comments. An index of -1 appends. */
export function setJsonValue(text: string, place: jsonc.JSONPath, value: unknown): string {
  const indent = jsonIndent(text);
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length, eol: lineEnding(text) };
  // A key put last would come between the key before it and that key's comment.
  const options = { formattingOptions, getInsertionIndex: () => 0, isArrayInsertion: place.at(-1) === -1 };
  return jsonc.applyEdits(text, jsonc.modify(text, place, value, options));
}
