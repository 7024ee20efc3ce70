import fs from 'node:fs/promises';
import path from 'node:path';
import type { FlowEvidence, ScreenEvidence } from '../../ai/evidence.ts';
import { shotAt } from '../../compare/screens.ts';
import { describeMoved } from '../../core/comparison.ts';
import { type Cell, finalAttempts } from '../../core/run.ts';
import { clip } from '../../core/text.ts';

const MOST_READINGS = 40;

export function movedReadings({ comparison }: Cell): string[] {
  return (comparison?.moved ?? []).slice(0, MOST_READINGS).map((moved) => clip(describeMoved(moved), 400));
}

/** What a model is shown of a cell; undefined if its flow took no screens. */
async function evidenceOf(cell: Cell, scratch: string): Promise<FlowEvidence | undefined> {
  const [head] = finalAttempts(cell);
  const last = await shotAt(scratch, head, head?.screens?.at(-1)?.step ?? -1);
  if (!head?.screens || !last) return undefined;
  const screens: ScreenEvidence[] = [];
  let previous = Buffer.alloc(0);
  for (const { step, file } of head.screens) {
    const picture = await fs.readFile(path.join(scratch, file));
    const compared = cell.comparison?.screens.find((screen) => screen.step === step);
    const base = compared?.base && !compared.identical ? path.join(scratch, compared.base) : undefined;
    // A step that changed nothing on either side adds nothing to see.
    if (picture.equals(previous) && Boolean(base) === Boolean(screens.at(-1)?.base)) screens.pop();
    screens.push({ step, head: path.join(scratch, file), base, regions: compared?.regions ?? [] });
    previous = picture;
  }
  const withoutOrigin = (text: string) => text.replace(/https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\]):\d+/, '');
  return {
    flow: cell.flow,
    viewport: `${head.size.width}x${head.size.height}`,
    steps: head.steps.map(
      ({ action, target, status }) => `${action} ${withoutOrigin(target)}${status === 'passed' ? '' : ` (${status})`}`,
    ),
    screens,
    url: last.survey.url,
    text: last.survey.text,
    moved: cell.comparison && movedReadings(cell),
  };
}

/** The cells that moved come first, because the images that fit in a prompt are few. */
export async function evidenceOfAll(cells: Cell[], scratch: string): Promise<FlowEvidence[]> {
  const byMovement = cells.toSorted(
    (one, other) => Number(movedReadings(other).length > 0) - Number(movedReadings(one).length > 0),
  );
  const evidence = await Promise.all(byMovement.slice(0, MOST_READINGS).map((cell) => evidenceOf(cell, scratch)));
  return evidence.filter((one) => one !== undefined);
}
