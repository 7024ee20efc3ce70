import fs from 'node:fs/promises';
import path from 'node:path';
import type { Capture } from '../core/capture.ts';
import type { Redactor } from './redactor.ts';
import { redactTraceLog } from './trace-log.ts';

const AT_ONCE = 4;

/** Packed data cannot be searched for a secret, so with secrets about it is not kept. */
function isPacked(bytes: Uint8Array): boolean {
  const [first, second = 0] = bytes;
  return (first === 0x1f && second === 0x8b) || (first === 0x78 && (first * 256 + second) % 31 === 0);
}

async function redactFile(name: string, bytes: Uint8Array, redactor: Redactor): Promise<Uint8Array> {
  if (/\.(?:png|jpe?g|webp|webm)$/.test(name)) return bytes;
  if (/\.(?:trace|network)$/.test(name)) return Buffer.from(redactTraceLog(Buffer.from(bytes).toString(), redactor));
  if (isPacked(bytes)) return new Uint8Array();
  if (Buffer.from(bytes.subarray(0, 4)).toString('latin1') !== 'PK\x03\x04') return redactor.redactBytes(bytes);
  const { unzipSync, zipSync } = await import('fflate');
  const entries = Object.entries(unzipSync(bytes)).map(async ([entry, data]) => [
    entry,
    await redactFile(entry, data, redactor),
  ]);
  return zipSync(Object.fromEntries(await Promise.all(entries)), { level: 1 });
}

/** The files that captures refer to, from the run's folder. */
export function filesOf(captures: Capture[]): string[] {
  const files = captures.flatMap(({ artifacts, steps, screens = [] }) => [
    ...Object.values(artifacts).flat(),
    ...steps.map(({ screenshot }) => screenshot),
    ...screens.map(({ file }) => file),
  ]);
  return [...new Set(files.filter((file) => file !== undefined))];
}

export async function copyRedacted(files: string[], from: string, to: string, redactor: Redactor): Promise<void> {
  const copy = async (file: string) => {
    const [source, target] = [path.join(from, file), path.join(to, file)];
    await fs.mkdir(path.dirname(target), { recursive: true });
    if (redactor.isEmpty) return fs.copyFile(source, target);
    // A downloaded archive may be damaged, and what cannot be searched is not kept.
    await fs.writeFile(target, await redactFile(file, await fs.readFile(source), redactor).catch(() => ''));
  };
  for (let start = 0; start < files.length; start += AT_ONCE)
    await Promise.all(files.slice(start, start + AT_ONCE).map(copy));
}
