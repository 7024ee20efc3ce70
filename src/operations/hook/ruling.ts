import type { Project } from '../../config/project.ts';
import type { Change } from '../../core/change.ts';
import { type Defect, toDefect } from '../../core/defect.ts';
import { clip, oneLine } from '../../core/text.ts';
import { executableCommand } from '../../host/executable-command.ts';
import type { Services } from '../../pipeline/services.ts';
import { editsOf, isCausedByChange } from '../../repair/blame.ts';
import { type VerifyFinding, wholeVerifyResult } from '../../report/verify-result.ts';
import { ACCEPTANCES_NAME } from '../../store/acceptances.ts';
import type { HookDecision } from '../../store/hook-records.ts';
import { verifyOperation } from '../verify.ts';

const MOST_LINES = 5;
const line = (text: string, hint = ''): string => `- ${clip(oneLine(text), 450)} ${clip(oneLine(hint), 160)}`.trimEnd();

function findingLine({ code, flow, viewport, summary, hint, preexisting }: VerifyFinding): string {
  const place = `${flow ? ` in ${flow}` : ''}${viewport ? ` @${viewport}` : ''}`;
  return line(`${code}${place}${preexisting ? ' (on the base too)' : ''}: ${summary}`, hint);
}

const defectLine = ({ code, message, hint }: Defect): string => line(`${code}: ${message}`, hint);

function account(heading: string, lines: string[]): string {
  const rest = lines.length > MOST_LINES ? [`- and ${lines.length - MOST_LINES} more`] : [];
  return [heading, ...lines.slice(0, MOST_LINES), ...rest].join('\n');
}

export function unverifiedRuling(defects: Defect[], holds: boolean, command: string): HookDecision {
  const heading = holds ? 'This change keeps Looksee from verifying it.' : 'Looksee could not verify this change.';
  return { holds, passed: false, account: account(heading, defects.map(defectLine)), command };
}

/** Verifies a change and decides what that means for the agent. `lasts`: another run would say the same. */
export async function rule(services: Services, project: Project, change: Change) {
  const edits = await editsOf(services, project, change);
  const notice = edits.acceptances
    ? `This change edits ${ACCEPTANCES_NAME}, which excuses findings. Only a person should: see that one did.`
    : undefined;
  const outcome = await verifyOperation.call({ base: change.base?.commit }, services).catch(toDefect);
  if (!('run' in outcome)) {
    const command = `${executableCommand(project.root, services.env)} verify`;
    return {
      ruling: { ...unverifiedRuling([outcome], isCausedByChange(outcome, edits), command), notice },
      lasts: false,
    };
  }

  const { run } = outcome;
  const { findings, defects, verdict, show_command: command } = wholeVerifyResult(outcome);
  const blocking = findings.filter((finding) => finding.blocking);
  // A flow that the change adds fails on the base as a matter of course, which excuses nothing.
  const isOwnRed = run.findings.some((finding) => finding.blocking && (!finding.preexisting || edits.config));
  const caused = defects.filter((defect) => isCausedByChange(defect, edits, run.targets));
  const red = (heading: string, holds: boolean): HookDecision => {
    const ordered = blocking.toSorted((one, other) => Number(one.preexisting ?? 0) - Number(other.preexisting ?? 0));
    const lines = [...ordered.map(findingLine), ...defects.map(defectLine)];
    return { holds, passed: false, account: account(heading, lines), command };
  };

  let ruling: HookDecision;
  if (isOwnRed) ruling = red('Looksee failed this change.', true);
  else if (caused.length > 0) ruling = unverifiedRuling(caused, true, command);
  else if (verdict === 'failed') ruling = red('Looksee found failures that the base has too.', false);
  else if (verdict === 'unverified') ruling = unverifiedRuling(defects, false, command);
  else ruling = { holds: false, passed: true, account: '', command };

  const checkedTree = run.targets?.find(({ side }) => side === 'head')?.revision?.tree;
  // What was not seen stays unseen until the change or its flows do.
  const isFinal =
    defects.length === 0 ? verdict !== 'unverified' : defects.every(({ code }) => code === 'change_unseen');
  const isSettled = isOwnRed || isFinal || caused.length > 0;
  const lasts = isSettled && run.status === 'done' && (checkedTree ?? change.head.tree) === change.head.tree;
  return { ruling: { ...ruling, notice }, lasts: lasts && !run.usedOutsideData };
}
