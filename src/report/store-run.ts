import fs from 'node:fs/promises';
import path from 'node:path';
import { leadingCapture, type Run } from '../core/run.ts';
import { writeWhole } from '../host/files.ts';
import type { Redactor } from '../host/redactor.ts';
import { copyRedacted, filesOfRun } from '../store/artifacts.ts';
import { harOf } from '../store/har.ts';
import type { RunStore } from '../store/runs.ts';
import { verfixPageState, verfixRecord } from './verfix-record.ts';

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
  await copyRedacted(filesOfRun(run), scratch, store.folder(run.id), redactor);
  await storeEnded(run, store);
  return run;
}

/** Stores the record of a run that has ended, whose artifacts are in its folder. */
export async function storeEnded(run: Run, store: RunStore): Promise<void> {
  await writeVerfixFiles(run, store);
  await Promise.all([store.write(run), store.prune(run.id)]);
}
