import path from 'node:path';
import { shellWord } from '../../../host/executable-command.ts';
import type { AddToSettings } from './addition.ts';
import { addJsonHook, addJsonServer } from './json-settings.ts';
import { addTomlServer } from './toml-settings.ts';

/** A first `verify` installs and builds both sides. */
const HOOK_SECONDS = 900;

export interface Installation {
  root: string;
  /** The program and arguments that start Looksee from `root`. */
  words: string[];
  /** `root` from the top of its repository. */
  projectPath: string;
}

/** A settings file to add to, or what a person must do where there is none. */
export type AgentSettingsFile = { file: string; add: AddToSettings; note?: string } | { advice: string };

export interface KnownAgent {
  name: string;
  /** Files and folders that show that a project uses it. */
  signs: string[];
  mcp(installation: Installation): AgentSettingsFile;
  hook(installation: Installation): AgentSettingsFile;
}

/** `folder` goes before a relative path, for an agent that starts servers elsewhere. */
function server({ words }: Installation, folder?: string) {
  const placed = (word: string) =>
    folder && word.includes('/') && !path.isAbsolute(word) ? `${folder}/${word}` : word;
  const [command = 'looksee', ...args] = [...words.map(placed), 'mcp'];
  return { command, args };
}

const stopCommand = ({ words }: Installation): string => `${words.map(shellWord).join(' ')} hook stop`;

function addStopGroup(folder: string, installation: Installation): AddToSettings {
  const command = `cd ${folder} && ${stopCommand(installation)}`;
  return addJsonHook('Stop', { hooks: [{ type: 'command', command, timeout: HOOK_SECONDS }] });
}

export const CLAUDE_CODE: KnownAgent = {
  name: 'Claude Code',
  signs: ['.claude', 'CLAUDE.md', '.mcp.json'],
  mcp: (at) => ({ file: '.mcp.json', add: addJsonServer('mcpServers', server(at)) }),
  hook: (at) => ({ file: '.claude/settings.json', add: addStopGroup('"$CLAUDE_PROJECT_DIR"', at) }),
};

export const AGENTS: KnownAgent[] = [
  CLAUDE_CODE,
  {
    name: 'Codex',
    signs: ['.codex'],
    mcp: (at) => ({ file: '.codex/config.toml', add: addTomlServer(server(at)) }),
    hook: (at) => ({
      file: '.codex/hooks.json',
      add: addStopGroup(`"$(git rev-parse --show-toplevel)"${at.projectPath && shellWord(`/${at.projectPath}`)}`, at),
      note: 'Codex runs a hook only once you have trusted it: type /hooks there.',
    }),
  },
  {
    name: 'Cursor',
    signs: ['.cursor', '.cursorrules'],
    mcp: (at) => ({ file: '.cursor/mcp.json', add: addJsonServer('mcpServers', server(at, '${workspaceFolder}')) }),
    hook: (at) => ({
      file: '.cursor/hooks.json',
      add: addJsonHook('stop', { command: `${stopCommand(at)} --agent cursor`, timeout: HOOK_SECONDS }, 1),
    }),
  },
  {
    name: 'Copilot',
    signs: ['.github/copilot-instructions.md', '.github/instructions', '.github/hooks', '.vscode/mcp.json'],
    mcp: (at) => ({
      file: '.vscode/mcp.json',
      add: addJsonServer('servers', { type: 'stdio', ...server(at, '${workspaceFolder}') }),
    }),
    hook(at) {
      const command = stopCommand(at);
      const cwd = at.projectPath || '.';
      const hook = { type: 'command', bash: command, powershell: command, cwd, timeoutSec: HOOK_SECONDS };
      return { file: '.github/hooks/looksee.json', add: addJsonHook('agentStop', hook, 1) };
    },
  },
  {
    name: 'Cline',
    signs: ['.clinerules', '.cline'],
    mcp(at) {
      const entry = JSON.stringify({ ...server(at, at.root), cwd: at.root });
      return {
        advice: `Cline has no MCP settings for one project. Paste this under "mcpServers" in its own: "looksee": ${entry}`,
      };
    },
    hook: () => ({ advice: 'Cline has no hook that can keep it from finishing, so none was added for it.' }),
  },
];
