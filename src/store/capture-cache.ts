import fs from 'node:fs/promises';
import path from 'node:path';
import PQueue from 'p-queue';
import { picturesOf } from '../core/capture.ts';
import { LIMITS } from '../core/limits.ts';
import { answerFilesOf, type CaptureWithTraffic } from '../core/traffic.ts';
import { swallow } from '../host/debug-log.ts';
import { exists, readText, unlessMissing, writeWhole } from '../host/files.ts';
import type { Redactor } from '../host/redactor.ts';
import { removeFolder } from '../host/scratch.ts';
import { copyRedacted, filesOf } from './artifacts.ts';

/** The clock of a comparison starts where that of its cached captures did, and must stay near the real time. */
const LIFETIME_MS = 60 * 60_000;
const MINUTE_MS = 60_000;

export type CapturesByCell = [key: string, capture: CaptureWithTraffic][];

const withSurveys = (captures: CapturesByCell): string[] => {
  const all = captures.map(([, capture]) => capture);
  return [
    ...filesOf(all),
    ...new Set(all.flatMap(({ traffic }) => (traffic ? answerFilesOf(traffic) : []))),
    ...all.flatMap(({ screens = [] }) => screens.flatMap(picturesOf).map((file) => `${file}.json`)),
  ];
};

/**
 * Whether a secret stands in what is compared or followed. The cache keeps none, so such captures would come back
 * different from the head's.
 */
async function showsSecret(captures: CapturesByCell, folder: string, redactor: Redactor): Promise<boolean> {
  const surveys = withSurveys(captures).filter((file) => file.endsWith('.png.json'));
  const compared = [
    JSON.stringify(captures.map(([, { links, held, problems }]) => [links, held, problems])),
    ...(await Promise.all(surveys.map((file) => fs.readFile(path.join(folder, file), 'utf8')))),
  ];
  return compared.some((text) => redactor.redact(text) !== text);
}

/** The base's captures, kept by their inputs so that the next `verify` need not build the base at all. */
export class CaptureCache {
  /** The instant at which the clock starts in every capture of this base. */
  readonly clock: number;
  readonly #folder: string;

  private constructor(folder: string, clock: number) {
    this.#folder = folder;
    this.clock = clock;
  }

  /** The start of this minute, so that a page's minutes seldom roll over during a flow. */
  static freshClock(): number {
    return Math.floor(Date.now() / MINUTE_MS) * MINUTE_MS;
  }

  /** `baseKey` stands for the base's tree and for all else that decides how it behaves. */
  static async open(workDir: string, baseKey: string): Promise<CaptureCache> {
    const root = path.join(workDir, 'cache');
    const clockOf = (name: string) => Number.parseInt(name, 10);
    const names = ((await unlessMissing(fs.readdir(root))) ?? []).sort().reverse();
    const fresh = names.filter((name) => Date.now() - clockOf(name) < LIFETIME_MS).slice(0, LIMITS.cachedBases.value);
    await Promise.all(names.filter((name) => !fresh.includes(name)).map((name) => removeFolder(path.join(root, name))));
    const name = fresh.find((one) => one.endsWith(baseKey)) ?? `${CaptureCache.freshClock()}-${baseKey}`;
    return new CaptureCache(path.join(root, name), clockOf(name));
  }

  /** Copies the captures' files into `scratch`. An entry that is missing or damaged is a miss. */
  async read(planKey: string, scratch: string): Promise<CapturesByCell | undefined> {
    try {
      const { folder, captures } = JSON.parse((await readText(path.join(this.#folder, `${planKey}.json`))) ?? '');
      const copy = (file: string) => fs.cp(path.join(this.#folder, folder, file), path.join(scratch, file));
      await new PQueue({ concurrency: 8 }).addAll(withSurveys(captures).map((file) => () => copy(file)));
      return captures;
    } catch {
      return undefined;
    }
  }

  /** Remembers that something has been found true of the base. */
  async note(factKey: string): Promise<void> {
    await writeWhole(path.join(this.#folder, factKey), '').catch(swallow);
  }

  has(factKey: string): Promise<boolean> {
    return exists(path.join(this.#folder, factKey));
  }

  /** The index is written last, and names a folder that no other run writes to. */
  async write(planKey: string, captures: CapturesByCell, scratch: string, redactor: Redactor): Promise<void> {
    if (await showsSecret(captures, scratch, redactor)) return;
    await fs.mkdir(this.#folder, { recursive: true });
    const folder = await fs.mkdtemp(path.join(this.#folder, `${planKey}-`));
    await copyRedacted(withSurveys(captures), scratch, folder, redactor);
    const index = { folder: path.basename(folder), captures: redactor.redactData(captures) };
    await writeWhole(path.join(this.#folder, `${planKey}.json`), JSON.stringify(index));
    const entries = (await fs.readdir(this.#folder, { withFileTypes: true })).filter((entry) => entry.isDirectory());
    // Flows that use ${RANDOM} never hit, and would fill the disk.
    if (entries.length > 4 * LIMITS.cachedBases.value) await removeFolder(this.#folder);
  }
}
