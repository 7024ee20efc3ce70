import fs from 'node:fs/promises';
import path from 'node:path';
import { toDefect } from '../../core/defect.ts';
import { exists, unlessMissing } from '../../host/files.ts';
import { instructionsFile } from '../agent-files/refresh.ts';
import { type SectionPosition, withSection } from '../agent-files/section.ts';
import { agentSection, instructions } from '../agent-files/wording.ts';
import { readEditable } from '../editable-text.ts';
import type { Project } from '../project.ts';
import { changeTo, type FileChange } from './change.ts';
import { LEADS_OUT, realFileWithin } from './real-file.ts';

const VERFIX_TEXT = /^## Verfix — Browser Verification|<!-- verfix-instructions-version:/m;

/** `AGENTS.md`, and the files of the agents that the project shows signs of. */
async function sectionFiles(root: string, forClaude?: boolean): Promise<string[]> {
  const has = (name: string) => unlessMissing(fs.lstat(path.join(root, name)));
  const names = [
    'AGENTS.md',
    (forClaude || (await has('CLAUDE.md')) || (await has('.claude'))) && 'CLAUDE.md',
    (await has('.github/copilot-instructions.md')) && '.github/copilot-instructions.md',
    (await exists(path.join(root, '.clinerules', path.sep))) && '.clinerules/looksee.md',
  ];
  return names.flatMap((name) => (name ? path.join(root, name) : []));
}

async function sectionChange(file: string, body: string, placement: SectionPosition): Promise<FileChange> {
  const before = await readEditable(file);
  const after = withSection(before ?? '', body, placement);
  if (after === undefined) {
    return { file, action: 'kept', note: "Looksee's section was edited. --force writes a new one beside it." };
  }
  const isBesideVerfix = after !== before && VERFIX_TEXT.test(after);
  const note = isBesideVerfix ? "Verfix's text is still there, in case you edited it. Delete it if not." : undefined;
  return { ...changeTo(file, before, after), note };
}

/** The agent files. One that cannot be edited safely is kept as it is, with the reason. */
export async function agentChanges(
  project: Project,
  executable: string,
  { force, forClaude }: { force?: boolean; forClaude?: boolean },
): Promise<FileChange[]> {
  const changes = new Map<string, FileChange>();
  for (const file of await sectionFiles(project.root, forClaude)) {
    try {
      // CLAUDE.md is often a link to AGENTS.md: the link stays, and the file gets one section.
      const real = await realFileWithin(project.root, file);
      const change: FileChange = real
        ? await sectionChange(real, agentSection(project, executable), { at: 'end', force })
        : { file, action: 'kept', note: LEADS_OUT };
      changes.set(change.file, change);
    } catch (error) {
      changes.set(file, { file, action: 'kept', note: toDefect(error).message });
    }
  }
  const file = instructionsFile(project);
  const guide = await sectionChange(file, instructions(project, executable), { at: 'start', force }).catch(
    (error): FileChange => ({ file, action: 'kept', note: toDefect(error).message }),
  );
  return [guide, ...changes.values()];
}
