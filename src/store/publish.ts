import fs from 'node:fs/promises';
import path from 'node:path';
import { capturesOf, leadingCapture, type Run } from '../core/run.ts';
import { writeWhole } from '../host/files.ts';
import { harOf } from './har.ts';
import type { Redactor } from './redactor.ts';
import type { RunStore } from './runs.ts';
import { redactTraceLog } from './trace-log.ts';
import { verfixPageState, verfixRecord } from './verfix-record.ts';

/** Packed data cannot be searched for a secret, so with secrets about it is not kept. */
function isPacked(bytes: Uint8Array): boolean {
  const [first, second = 0] = bytes;
  return (first === 0x1f && second === 0x8b) || (first === 0x78 && (first * 256 + second) % 31 === 0);
}

async function redactFile(name: string, bytes: Uint8Array, redactor: Redactor): Promise<Uint8Array> {
  if (/\.(?:png|jpe?g|webp)$/.test(name)) return bytes;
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

function artifactsOf(run: Run): Set<string> {
  const files = capturesOf(run).flatMap(({ capture }) => [
    ...Object.values(capture.artifacts).flat(),
    ...capture.steps.map(({ screenshot }) => screenshot),
  ]);
  return new Set(files.filter((file) => file !== undefined));
}

/** The files that Verfix keeps beside a run's folder, which scripts written for it read. */
async function writeVerfixFiles(run: Run, store: RunStore): Promise<void> {
  const record = verfixRecord(run, store.root);
  const { artifacts } = record;
  const capture = leadingCapture(run);
  const link = async (file: string | undefined, alias: string | undefined) => {
    if (!file || !alias) return;
    const source = path.join(store.folder(run.id), file);
    // Some file systems have no hard links.
    await fs.link(source, alias).catch(() => fs.copyFile(source, alias));
  };
  const writeJson = (file: string, data: unknown) => fs.writeFile(file, JSON.stringify(data));
  await Promise.all([
    link(capture?.artifacts.screenshot, artifacts.screenshot ?? artifacts.failed_screenshot),
    link(capture?.artifacts.dom, artifacts.dom_snapshot),
    link(capture?.artifacts.trace, artifacts.trace),
    writeJson(artifacts.har, harOf(run)),
    writeJson(artifacts.console_log, record.console_logs),
    writeJson(artifacts.network_log, record.network_requests),
    writeJson(artifacts.page_state, capture?.pageState ? verfixPageState(capture.pageState) : null),
    writeWhole(path.join(store.root, `${run.id}.json`), JSON.stringify(record)),
  ]);
}

/** Stores a finished run, redacted, with its artifacts from the scratch folder, and returns it as stored. */
export async function publishRun(raw: Run, scratch: string, store: RunStore, redactor: Redactor): Promise<Run> {
  const run = redactor.redactData(raw);
  for (const file of artifactsOf(run)) {
    const [source, target] = [path.join(scratch, file), path.join(store.folder(run.id), file)];
    await fs.mkdir(path.dirname(target), { recursive: true });
    if (redactor.isEmpty) await fs.copyFile(source, target);
    else {
      // A downloaded archive may be damaged, and what cannot be searched is not kept.
      const redacted = await redactFile(file, await fs.readFile(source), redactor).catch(() => '');
      await fs.writeFile(target, redacted);
    }
  }
  await writeVerfixFiles(run, store);
  await store.write(run);
  await store.prune();
  return run;
}
