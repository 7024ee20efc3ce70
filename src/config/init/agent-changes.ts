import fs from 'node:fs/promises';
import path from 'node:path';
import { toDefect } from '../../core/defect.ts';
import { exists, unlessMissing } from '../../host/files.ts';
import { instructionsFile } from '../agent-files/refresh.ts';
import { type SectionPosition, withSection } from '../agent-files/section.ts';
import { agentSection, instructions } from '../agent-files/wording.ts';
import { readEditable } from '../editable-text.ts';
import type { Project } from '../project.ts';
import { changeTo, type FileChange, kept } from './change.ts';
import { editWithin } from './safe-edit.ts';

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
  if (after === undefined) return kept(file, "Looksee's section was edited. --force writes a new one beside it.");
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
  const addSection = (file: string) => sectionChange(file, agentSection(project, executable), { at: 'end', force });
  const changes = new Map<string, FileChange>();
  for (const file of await sectionFiles(project.root, forClaude)) {
    const change = await editWithin(project.root, file, addSection);
    // CLAUDE.md is often a link to AGENTS.md, which then gets one section.
    changes.set(change.file, change);
  }
  const file = instructionsFile(project);
  const guide = await sectionChange(file, instructions(project, executable), { at: 'start', force }).catch((error) =>
    kept(file, toDefect(error).message),
  );
  return [guide, ...changes.values()];
}
