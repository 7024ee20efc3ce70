import fs from 'node:fs/promises';
import path from 'node:path';
import type { Defect } from '../../core/defect.ts';
import { findingHas } from '../../core/finding-codes.ts';
import type { Judgement } from '../../core/judgement.ts';
import { criterionOutcome, findingsAbout, flowOutcome } from '../../core/outcome.ts';
import { type Cell, checkedCells, finalAttempts, type Run } from '../../core/run.ts';
import type { SprintBehavior, SprintCheck, SprintNote, SprintScreen } from '../../core/sprint.ts';
import { clip } from '../../core/text.ts';
import { unlessMissing } from '../../host/files.ts';
import { briefSummary, findingPlace } from '../../report/finding-text.ts';

/** A check that did not run is a finding, so that it is never read as a pass. */
export const noteOfDefect = ({ code, message }: Defect): SprintNote => ({
  code,
  blocking: false,
  summary: clip(message, 1000),
});

function sprintNotes({ findings, defects, warnings }: Run): SprintNote[] {
  const notes = findings
    .filter((finding) => finding.blocking || !findingHas(finding, 'not_in_sprint'))
    .map((finding): SprintNote => {
      const { code, blocking, flow, viewport } = finding;
      const place = !findingHas(finding, 'quotes_log') && findingPlace({ flow, viewport });
      return { code, blocking, summary: [place, briefSummary(finding)].filter(Boolean).join(': ') };
    });
  const unlisted = defects.filter(({ code }) => !notes.some((note) => note.code === code));
  return [
    ...notes,
    ...unlisted.map(noteOfDefect),
    ...warnings.map((summary) => ({ code: 'warning', blocking: false, summary })),
  ];
}

function flowBehavior(run: Run, cell: Cell): SprintBehavior {
  const outcome = flowOutcome(run, cell);
  const verdict = outcome === 'flaky' ? 'failed' : outcome;
  const detail = findingsAbout(run, cell).find(({ blocking }) => blocking)?.summary;
  return { kind: 'flow', behavior: cell.flow, viewport: cell.viewport, verdict, detail };
}

function criterionBehavior(judgement: Judgement): SprintBehavior {
  const { criterion, viewport, reasoning } = judgement;
  return { kind: 'criterion', behavior: criterion, viewport, verdict: criterionOutcome(judgement), detail: reasoning };
}

export const unjudged = (criterion: string): SprintBehavior => criterionBehavior({ criterion, verdict: 'unjudged' });

export interface SprintCheckFolders {
  run: string;
  sprint: string;
  /** Where in the sprint's folder the screens go. */
  screens: string;
}

async function keepScreen(cell: Cell, index: number, folders: SprintCheckFolders): Promise<SprintScreen[]> {
  const keep = async (file: string | undefined, side: string) => {
    const name = path.posix.join(folders.screens, `${index}-${side}.png`);
    const copying = file && fs.copyFile(path.join(folders.run, file), path.join(folders.sprint, name));
    return copying ? unlessMissing(copying.then(() => name)) : undefined;
  };
  const [capture] = finalAttempts(cell);
  const compared = cell.comparison?.screens.findLast(({ head, state }) => head && !state);
  const head = await keep(compared?.head ?? capture?.screens?.at(-1)?.file ?? capture?.artifacts.screenshot, 'head');
  const changed = (cell.comparison?.moved.length ?? 0) > 0;
  return head
    ? [{ flow: cell.flow, viewport: cell.viewport, head, base: await keep(compared?.base, 'base'), changed }]
    : [];
}

/** What the sprint's report needs of a run, with copies of its last screens. */
export async function keepCheck(run: Run, criteria: string[], folders: SprintCheckFolders): Promise<SprintCheck> {
  const cells = checkedCells(run);
  await fs.mkdir(path.join(folders.sprint, folders.screens), { recursive: true });
  return {
    runId: run.id,
    verdict: run.verdict,
    findings: sprintNotes(run),
    behaviors: [
      ...cells.map((cell) => flowBehavior(run, cell)),
      ...(run.judgements?.map(criterionBehavior) ?? criteria.map(unjudged)),
    ],
    screens: (await Promise.all(cells.map((cell, index) => keepScreen(cell, index, folders)))).flat(),
  };
}
