import fs from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { cutTile, sizeOfPicture, tilesFor } from '../ai/images.ts';
import { locateProject } from '../config/project.ts';
import { DefectError } from '../core/defect.ts';
import { leadingCapture, type Run } from '../core/run.ts';
import { nonEmpty } from '../core/target.ts';
import { clip, nearest } from '../core/text.ts';
import { filesOf } from '../store/artifacts.ts';
import { RunStore } from '../store/runs.ts';
import { findRun } from './find-run.ts';
import { runId } from './follow.ts';
import { defineOperation } from './operation.ts';

const TEXT_BYTES = 5000;
/** Clients refuse a result over 1 MB, and base64 adds a third. */
const IMAGE_BYTES = 700_000;

export interface Artifact {
  run_id: string;
  path: string;
  /** Where it is on this machine. */
  file: string;
  bytes: number;
  part?: number;
  parts?: number;
  text?: string;
  image?: { data: Buffer; mimeType: string };
}

/** Only what the run's record names can be asked for, so no path leads out of its folder. */
function namesIn(run: Run): string[] {
  const buildLogs = (run.targets ?? []).flatMap(({ buildLog }) => buildLog ?? []);
  return [...filesOf(run.cells.flatMap(({ captures }) => captures)), ...buildLogs, 'run.json', 'diff.html'];
}

async function pictureOf(file: string, part: number): Promise<Pick<Artifact, 'parts' | 'image'>> {
  const { width, height } = await sizeOfPicture(file);
  const tiles = tilesFor('anthropic', width, height);
  const tile = tiles[part - 1];
  if (!tile) return { parts: tiles.length };
  let image = { data: await cutTile(file, tile), mimeType: 'image/png' };
  for (let quality = 80; image.data.length > IMAGE_BYTES && quality > 0; quality -= 25) {
    const { default: sharp } = await import('sharp');
    image = { data: await sharp(image.data).jpeg({ quality }).toBuffer(), mimeType: 'image/jpeg' };
  }
  return { parts: tiles.length, image };
}

async function textOf(file: string, bytes: number, part: number): Promise<Pick<Artifact, 'parts' | 'text'>> {
  const handle = await fs.open(file);
  const read = handle.read(Buffer.alloc(TEXT_BYTES), 0, TEXT_BYTES, (part - 1) * TEXT_BYTES);
  const { buffer, bytesRead } = await read.finally(() => handle.close());
  return { parts: Math.max(1, Math.ceil(bytes / TEXT_BYTES)), text: buffer.toString('utf8', 0, bytesRead) };
}

export const artifactOperation = defineOperation({
  name: 'verify_artifact',
  description: "One of a run's files: a screenshot as an image, text as text, anything else as its local path.",
  input: z.strictObject({
    run_id: runId,
    path: nonEmpty.optional().describe("From verify_cell or verify_diff; the head's last screen by default."),
    part: z.number().int().min(1).optional().describe('Long files come in parts, from 1.'),
  }),
  async handler({ run_id, path: asked, part = 1 }, { cwd }): Promise<Artifact> {
    const project = await locateProject(cwd);
    const { run } = await findRun(project, run_id);
    const folder = new RunStore(project.workDir).folder(run_id);
    const names = run ? namesIn(run) : [];
    const capture = run && leadingCapture(run);
    const wanted = asked ?? capture?.screens?.at(-1)?.file ?? capture?.artifacts.screenshot ?? '';
    const name = names.find((one) => one === wanted || path.join(folder, one) === wanted);
    const file = path.join(folder, name ?? '');
    const real = name && (await fs.realpath(file).catch(() => undefined));
    if (!name || !real?.startsWith((await fs.realpath(folder)) + path.sep)) {
      const hint = `Send a path that verify_cell or verify_diff gives, such as "${nearest(wanted, names) ?? 'run.json'}".`;
      throw new DefectError('artifact_not_found', `${run_id} has no file "${clip(wanted, 120)}".`, hint);
    }
    const about = { run_id, path: name, file, bytes: (await fs.stat(file)).size };
    const isText = /\.(?:html|json|log|txt|csv)$/.test(name);
    if (!isText && !name.endsWith('.png')) return about;
    const content = await (isText ? textOf(file, about.bytes, part) : pictureOf(file, part));
    if (part > (content.parts ?? 1)) {
      throw new DefectError(
        'invalid_arguments',
        `${name} has no part ${part}.`,
        `Send a "part" from 1 to ${content.parts}.`,
      );
    }
    return { ...about, part, ...content };
  },
});
