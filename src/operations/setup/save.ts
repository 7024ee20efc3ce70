import jsonc from 'jsonc-parser';
import { wayTo } from '../../app/derive/folder.ts';
import { readEditable } from '../../config/editable-text.ts';
import type { Project } from '../../config/project.ts';
import { withRunbook } from '../../config/runbook-edit.ts';
import type { Context } from '../../core/context.ts';
import { DefectError } from '../../core/defect.ts';
import type { Runbook } from '../../core/runbook.ts';
import { clip, oneLine } from '../../core/text.ts';
import { swallow } from '../../host/debug-log.ts';
import { readText, writeWhole } from '../../host/files.ts';
import { commitEdit, commitObstacle } from './commit-edit.ts';

export const configName = ({ root, configFile }: Project): string => wayTo(root, configFile) ?? configFile;

/** The run-book as the configuration's file has it now, valid or not. */
export async function writtenRunbook({ configFile }: Project): Promise<unknown> {
  return jsonc.parse((await readText(configFile).catch(swallow)) ?? '')?.runbook;
}

/** Puts the run-book into the configuration as it is now: the user may have edited it during the proof. */
export async function writeRunbook({ configFile }: Project, runbook: Runbook): Promise<void> {
  const before = await readEditable(configFile);
  const after = withRunbook(before, runbook);
  if (after !== before) await writeWhole(configFile, after);
}

export async function commitRunbook(
  context: Context,
  project: Project,
  runbook: Runbook,
): Promise<{ commit?: string; obstacle?: string }> {
  const file = configName(project);
  const obstacle = await commitObstacle(context, file);
  if (obstacle) return { obstacle };
  try {
    return {
      commit: await commitEdit(context, file, (text) => withRunbook(text, runbook), 'Set up the Looksee run-book'),
    };
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    const why = /^(?:fatal|error): (.*)/m.exec(stderr ?? '')?.[1] ?? message;
    throw new DefectError(
      'git_failed',
      `The run-book is proven and written to ${file}, but could not be committed: ${clip(oneLine(why), 300)}`,
      `Commit ${file} yourself.`,
    );
  }
}
