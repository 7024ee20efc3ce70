import type { Side } from '../../../core/capture.ts';
import type { StartFailure } from '../../../core/change.ts';
import type { DefectError } from '../../../core/defect.ts';
import type { Finding } from '../../../core/finding.ts';
import { clip, oneLine } from '../../../core/text.ts';
import { note } from '../../findings.ts';
import { startDefect } from '../../runbook/start-failure.ts';
import type { Sides } from '../sides/sides.ts';

const VERBS: Record<StartFailure['stage'], string> = {
  install: 'install',
  build: 'build',
  database: 'get its database',
  migrate: 'migrate',
  seed: 'get its data',
  serve: 'start',
};

function describeStart(side: Side, { stage, command, lines }: StartFailure): string {
  return `The ${side} does not ${VERBS[stage]} (${clip(command, 60)}): ${clip(lines.map(oneLine).join('\n'), 700)}`;
}

function sideDidNotStart(side: Side, failure: StartFailure): DefectError {
  const blame =
    failure.class === 'env'
      ? 'This is the fault of the machine, not of the change.'
      : 'Whether the change is at fault is unclear.';
  return startDefect(describeStart(side, failure), `${blame} The run's folder has ${side}-build.log.`, [failure]);
}

export function buildFinding(summary: string, hint: string): Finding {
  return { code: 'build_failed', blocking: true, class: 'deliverable', summary, hint };
}

/** A head that does not start is the change's fault only if the base does, and the output does not blame the machine. */
export async function headFailure(failure: StartFailure, sides: Sides): Promise<Finding> {
  const isSuspect = failure.class === 'deliverable' || (failure.class === 'ambiguous' && failure.stage === 'build');
  if (!isSuspect || !sides.hasBase || 'failure' in (await sides.start('base'))) throw sideDidNotStart('head', failure);
  const hint = 'The base builds and starts, so the change broke this: fix the error that is quoted.';
  return buildFinding(describeStart('head', failure), hint);
}

/** A change that mends a broken base must be able to pass. A base that the machine broke leaves it uncompared. */
export function baseFailure(failure: StartFailure): Finding {
  if (failure.class === 'env' || (failure.class === 'ambiguous' && failure.stage !== 'build'))
    throw sideDidNotStart('base', failure);
  const summary = `The head was checked alone. ${clip(describeStart('base', failure), 300)}`;
  return note('no_base', summary, 'Pass --base with a commit that builds to compare with it.');
}

export function lackOfBase(identical: boolean): Finding {
  const hint = 'Pass --base to compare with another commit.';
  return identical
    ? note('no_change', 'No change: the head is the same as the base, and was checked once.', hint)
    : note('no_base', 'There is no earlier commit, so the head was checked alone.', hint);
}

export function lastWordsIn(log: string): string {
  const lines = log.split('\n').map(oneLine).filter(Boolean).slice(-40);
  const error = lines.findLastIndex((line) => /^(?:\[[^\]]+\] )*[\w.]*(?:Error|Exception)\b/.test(line));
  return clip((error < 0 ? lines.slice(-3) : lines.slice(error, error + 2)).join(' '), 400);
}

export function crashFinding(log: string): Finding {
  const summary = `The head's server exited during the flows: ${lastWordsIn(log)}`;
  return { code: 'server_crashed', blocking: true, summary, hint: 'Fix what makes it exit.' };
}
