import { readFileAt } from '../../app/change.ts';
import { wayTo } from '../../app/derive/folder.ts';
import type { Project } from '../../config/project.ts';
import { checkConfig, checkConfigText } from '../../config/read-config.ts';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { Run } from '../../core/run.ts';
import type { Runbook } from '../../core/runbook.ts';
import { escapeRegExp } from '../../core/text.ts';
import { swallow } from '../../host/debug-log.ts';
import { REDACTED } from '../../host/redactor.ts';
import { readRecord } from './records.ts';

/** Takes each redacted text from the first source that has a fitting one in the same place. */
function restored(stored: unknown, sources: unknown[], place: string): unknown {
  if (typeof stored === 'object' && stored !== null) {
    const entries = Object.entries(stored).map(([key, value]) => {
      const within = sources.map((source) => (source as Record<string, unknown> | undefined)?.[key]);
      return [key, restored(value, within, `${place}.${key}`)];
    });
    return Array.isArray(stored) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
  }
  if (typeof stored !== 'string' || !stored.includes(REDACTED)) return stored;
  const fits = new RegExp(`^${stored.split(REDACTED).map(escapeRegExp).join('.+')}$`, 's');
  const whole = sources.find((source) => typeof source === 'string' && fits.test(source));
  if (whole !== undefined) return whole;
  const message = `${place} held a secret, which the run did not keep and the configuration no longer has.`;
  throw new DefectError('artifact_not_found', message, 'Run `looksee verify` again.');
}

/** A stored run-book with its secrets, which come from the configuration that it was read from. */
export async function withSecrets(context: Context, project: Project, run: Run, side: string, stored: Runbook) {
  if (!JSON.stringify(stored).includes(REDACTED)) return stored;
  const name = wayTo(project.root, project.configFile) ?? project.configFile;
  const ownFirst = (run.targets ?? []).toSorted(
    (one, other) => Number(other.side === side) - Number(one.side === side),
  );
  const committed = ownFirst.map(async ({ revision, projectPath = '' }) => {
    const text = revision && (await readFileAt(context, { projectPath }, revision, name).catch(swallow));
    return text ? checkConfigText(text, name).config : undefined;
  });
  const sources = await Promise.all([
    ...committed,
    checkConfig(project).then((report) => report?.config),
    readRecord(project, 'derived-runbook'),
  ]);
  return restored(
    stored,
    sources.map((source) => source?.runbook),
    'runbook',
  ) as Runbook;
}
