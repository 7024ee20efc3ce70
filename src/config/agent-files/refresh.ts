import path from 'node:path';
import type { Environment } from '../../core/context.ts';
import { swallow } from '../../host/debug-log.ts';
import { executableCommand } from '../../host/executable-command.ts';
import { writeWhole } from '../../host/files.ts';
import { VERSION } from '../../host/installation.ts';
import { readEditable } from '../editable-text.ts';
import type { Project } from '../project.ts';
import { stampOf, withSection } from './section.ts';

export const instructionsFile = ({ workDir }: Project): string => path.join(workDir, 'INSTRUCTIONS.md');

/** Brings an instruction file from another version up to date. `env` lets it name a `looksee` that is on PATH. */
export async function refreshInstructions(project: Project, env: Environment = {}): Promise<void> {
  const file = instructionsFile(project);
  // A guide that cannot be read is no reason to stop a run; `init` says what is wrong with it.
  const text = await readEditable(file).catch(swallow);
  if (text === undefined || stampOf(text) === VERSION) return;
  const { instructions } = await import('./wording.ts');
  const updated = withSection(text, instructions(project, executableCommand(project.root, env)), { at: 'start' });
  if (updated !== undefined && updated !== text) await writeWhole(file, updated);
}
