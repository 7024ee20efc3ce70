import fs from 'node:fs/promises';
import path from 'node:path';
import { toDefect } from '../../core/defect.ts';
import { exists, unlessMissing } from '../../host/files.ts';
import { instructionsFile } from '../agent-files/refresh.ts';
import { type Placement, withSection } from '../agent-files/section.ts';
import { agentSection, instructions } from '../agent-files/wording.ts';
import { readEditable } from '../editable-text.ts';
import type { Project } from '../project.ts';
import { type Change, changeTo } from './change.ts';

const VERFIX_TEXT = /^## Verfix — Browser Verification|<!-- verfix-instructions-version:/m;

/** Where a file's content is, even if it is a link to a file that does not exist yet. */
async function realFile(file: string): Promise<string> {
  const real = await unlessMissing(fs.realpath(file));
  if (real) return real;
  const folder = await realFile(path.dirname(file));
  const target = await unlessMissing(fs.readlink(file));
  return target ? realFile(path.resolve(folder, target)) : path.join(folder, path.basename(file));
}

/** `AGENTS.md`, and the files of the agents that the project shows signs of. */
async function sectionFiles(root: string): Promise<string[]> {
  const has = (name: string) => unlessMissing(fs.lstat(path.join(root, name)));
  const names = [
    'AGENTS.md',
    ((await has('CLAUDE.md')) ?? (await has('.claude'))) && 'CLAUDE.md',
    (await has('.github/copilot-instructions.md')) && '.github/copilot-instructions.md',
    (await exists(path.join(root, '.clinerules', path.sep))) && '.clinerules/looksee.md',
  ];
  return names.flatMap((name) => (name ? path.join(root, name) : []));
}

async function sectionChange(file: string, body: string, placement: Placement): Promise<Change> {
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
export async function agentChanges(project: Project, executable: string, force?: boolean): Promise<Change[]> {
  const realRoot = await fs.realpath(project.root);
  const changes = new Map<string, Change>();
  for (const file of await sectionFiles(project.root)) {
    try {
      // CLAUDE.md is often a link to AGENTS.md: the link stays, and the file gets one section.
      const inside = path.relative(realRoot, await realFile(file));
      const change: Change =
        inside.startsWith(`..${path.sep}`) || path.isAbsolute(inside)
          ? { file, action: 'kept', note: 'It is a link that leads out of the project.' }
          : await sectionChange(path.join(project.root, inside), agentSection(project, executable), {
              at: 'end',
              force,
            });
      changes.set(change.file, change);
    } catch (error) {
      changes.set(file, { file, action: 'kept', note: toDefect(error).message });
    }
  }
  const file = instructionsFile(project);
  const guide = await sectionChange(file, instructions(project, executable), { at: 'start', force }).catch(
    (error): Change => ({ file, action: 'kept', note: toDefect(error).message }),
  );
  return [guide, ...changes.values()];
}
