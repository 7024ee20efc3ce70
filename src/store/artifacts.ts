import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { type Capture, picturesOf } from '../core/capture.ts';
import type { Run } from '../core/run.ts';
import { errorCode } from '../host/files.ts';
import type { Redactor } from '../host/redactor.ts';
import { redactTraceLog } from './trace-log.ts';

const AT_ONCE = 4;
const PICTURE = /\.(?:png|jpe?g|webp|webm)$/;
const MOST_UNPACKED = { maxOutputLength: 200_000_000 };

const isSame = (one: Uint8Array, other: Uint8Array): boolean => Buffer.compare(one, other) === 0;

/** Undefined for text that only begins as zlib data does. */
async function inflated(bytes: Uint8Array): Promise<Buffer | undefined> {
  const [first, second = 0] = bytes;
  if (first !== 0x78 || (first * 256 + second) % 31 !== 0) return undefined;
  return promisify(zlib.inflate)(bytes, MOST_UNPACKED).catch((error) => {
    if (errorCode(error) === 'ERR_BUFFER_TOO_LARGE') throw error;
    return undefined;
  });
}

async function redactZip(bytes: Uint8Array, redactor: Redactor): Promise<Uint8Array> {
  const { unzipSync, zipSync } = await import('fflate');
  const entries: Record<string, Uint8Array> = unzipSync(bytes);
  let isChanged = false;
  for (const [name, data] of Object.entries(entries)) {
    const redacted = await redactFile(name, data, redactor);
    entries[name] = redacted;
    isChanged ||= !isSame(redacted, data);
  }
  return isChanged ? zipSync(entries, { level: 1 }) : bytes;
}

/** An archive is searched within, and one that holds no secret stays as it is. What cannot be searched is not kept. */
async function redactFile(name: string, bytes: Uint8Array, redactor: Redactor): Promise<Uint8Array> {
  if (PICTURE.test(name)) return bytes;
  if (/\.(?:trace|network)$/.test(name)) return Buffer.from(redactTraceLog(Buffer.from(bytes).toString(), redactor));
  try {
    if (Buffer.from(bytes.subarray(0, 4)).toString('latin1') === 'PK\x03\x04') return await redactZip(bytes, redactor);
    const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
    const unpacked = await (isGzip ? promisify(zlib.gunzip)(bytes, MOST_UNPACKED) : inflated(bytes));
    if (!unpacked) return redactor.redactBytes(bytes);
    const redacted = await redactFile('', unpacked, redactor);
    return isSame(redacted, unpacked) ? bytes : (isGzip ? zlib.gzipSync : zlib.deflateSync)(redacted);
  } catch {
    return new Uint8Array();
  }
}

/** The files that captures refer to, from the run's folder. */
export function filesOf(captures: Capture[]): string[] {
  const files = captures.flatMap(({ artifacts, steps, screens = [] }) => [
    ...Object.values(artifacts).flat(),
    ...steps.map(({ screenshot }) => screenshot),
    ...screens.flatMap(picturesOf),
  ]);
  return [...new Set(files.filter((file) => file !== undefined))];
}

export async function copyRedacted(files: string[], from: string, to: string, redactor: Redactor): Promise<void> {
  const copy = async (file: string) => {
    const [source, target] = [path.join(from, file), path.join(to, file)];
    await fs.mkdir(path.dirname(target), { recursive: true });
    if (PICTURE.test(file)) return fs.copyFile(source, target);
    await fs.writeFile(target, await redactFile(file, await fs.readFile(source), redactor));
  };
  for (let start = 0; start < files.length; start += AT_ONCE)
    await Promise.all(files.slice(start, start + AT_ONCE).map(copy));
}

/** A run's artifacts, from its folder. */
export function filesOfRun({ targets = [], cells }: Run): string[] {
  return [...filesOf(cells.flatMap(({ captures }) => captures)), ...targets.flatMap(({ buildLog }) => buildLog ?? [])];
}
