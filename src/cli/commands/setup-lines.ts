import { oneLine } from '../../core/text.ts';
import type { Proposal, SetupRound } from '../../operations/setup/gates.ts';

export function proposalLines({ reason, runbook, steps, apps, remarks }: Proposal): string[] {
  const rows = [
    ...(runbook?.cwd ? [['in', runbook.cwd]] : []),
    ...Object.entries(runbook?.settingsFiles ?? {}).map(([file, example]) => ['settings', `${file} from ${example}`]),
    ...(runbook?.databases ?? []).map(({ kind, load = [] }) => ['database', [kind, ...load].join(', ')]),
    ...Object.entries(runbook?.env ?? {}).map(([name, value]) => ['env', `${name}=${value}`]),
    ...steps.map(({ id, command }) => [id, command]),
  ];
  return [
    oneLine(reason),
    ...rows.map(([label = '', text = '']) => `  ${label.padEnd(8)} ${oneLine(text)}`),
    ...(apps.length > 1 ? [`Apps here: ${oneLine(apps.join(', '))}`] : []),
    ...remarks.map(oneLine),
  ];
}

export function roundLines({ reason, failure }: SetupRound, index: number): string[] {
  const heading = `Round ${index + 1}: ${oneLine(reason)}`;
  if (!failure) return [`${heading}: the app started and answered`];
  const { command, lines, hint } = failure;
  return [`${heading}: \`${oneLine(command)}\` failed`, ...[...lines, hint].map((line) => `  ${line}`)];
}
