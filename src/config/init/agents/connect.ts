import path from 'node:path';
import type { Context } from '../../../core/context.ts';
import { executableWords } from '../../../host/executable-command.ts';
import { exists } from '../../../host/files.ts';
import { git } from '../../../host/git.ts';
import { readEditable, splitByteOrderMark } from '../../editable-text.ts';
import { changeTo, type FileChange, kept } from '../change.ts';
import { editWithin } from '../safe-edit.ts';
import type { AddToSettings } from './addition.ts';
import { AGENTS, CLAUDE_CODE, type KnownAgent } from './known-agents.ts';

async function findAgents(root: string): Promise<KnownAgent[]> {
  const found = [];
  for (const agent of AGENTS) {
    const signs = await Promise.all(agent.signs.map((sign) => exists(path.join(root, sign)).catch(() => true)));
    if (signs.includes(true)) found.push(agent);
  }
  return found.length > 0 ? found : [CLAUDE_CODE];
}

function settingsChange(root: string, file: string, add: AddToSettings): Promise<FileChange> {
  return editWithin(root, file, async (real) => {
    const before = await readEditable(real);
    const [mark, text] = splitByteOrderMark(before ?? '');
    const added = add(before && text);
    return 'text' in added ? changeTo(real, before, mark + added.text) : kept(file, added.refusal);
  });
}

/** What gives the project's coding agents the MCP server, the stop hook or both. */
export async function connectAgents(root: string, wanted: { mcp?: boolean; hook?: boolean }, context: Context) {
  const prefix = await git({ ...context, cwd: root }, 'rev-parse', '--show-prefix').catch(() => '');
  const installation = { root, words: executableWords(root, context.env), projectPath: prefix.replace(/\/?\n$/, '') };
  const agents = await findAgents(root);
  const changes: FileChange[] = [];
  const warnings: string[] = [];
  for (const agent of agents) {
    for (const part of (['mcp', 'hook'] as const).filter((name) => wanted[name])) {
      const setting = agent[part](installation);
      if ('advice' in setting) {
        warnings.push(setting.advice);
        continue;
      }
      const change = await settingsChange(root, path.join(root, setting.file), setting.add);
      changes.push(change.content === undefined ? change : { ...change, note: setting.note });
      if (change.action === 'kept') {
        warnings.push(`The ${part === 'mcp' ? 'server' : 'stop hook'} was not added to ${setting.file}.`);
      }
    }
  }
  return { agents: agents.map(({ name }) => name), changes, warnings };
}
