import fs from 'node:fs/promises';
import path from 'node:path';
import { escapeRegExp } from '../../core/text.ts';
import { unlessMissing } from '../../host/files.ts';

export const TOOLS = ['Read', 'Edit', 'Write', 'Glob', 'Grep', 'Bash'];

const BLOCKED = /^(?:sudo|su|doas|chmod|chown|chgrp|mkfs(?:\..+)?|dd|pkill|killall|gh)$/;
const SHELL = /^(?:ba|z|da|k|fi|a)?sh$/;
/** After one of these, a later word is a program too. */
const WRAPPER =
  /^(?:env|xargs|find|nohup|time|timeout|nice|command|builtin|exec|eval|busybox|setsid|if|then|else|elif|do|while|until|!|\w+=.*)$/;
/** A worktree shares its branches, its stash and its settings with the user's checkout. */
const READING_GIT = /^(?:status|diff|log|show|blame|grep|ls-files|ls-tree|cat-file|rev-parse|describe|shortlog)$/;
const PRYING = "reading another process's environment";

export interface AgentFolders {
  /** The agent may change the files under `root`, and starts in `cwd`. */
  root: string;
  cwd: string;
  /** The user's own checkout, where that is another folder. */
  offLimits?: string;
}

function programRefusal(program: string, args: string[]): string | undefined {
  if (BLOCKED.test(program)) return `\`${program}\``;
  if (program === 'rm' && args.some((word) => /^-(?:[a-z]*r|-recursive)/i.test(word))) return 'a recursive `rm`';
  if (program === 'ps' && args.some((word) => /^(?:[a-z]*e[a-z]*|-\w*E\w*)$/.test(word))) return PRYING;
  if (/^(?:npm|pnpm|yarn|bun)$/.test(program) && args.includes('publish')) return 'publishing';
  const action = args.find((word, index) => !word.startsWith('-') && !/^-[Cc]$/.test(args[index - 1] ?? ''));
  return program === 'git' && action && !READING_GIT.test(action) ? `\`git ${action}\`` : undefined;
}

/** What is forbidden in a shell command. It stops mistakes; an agent that sets out to get round it can. */
export function commandRefusal(command: string): string | undefined {
  const plain = command.replace(/\\\n/g, ' ').replace(/['"\\]/g, '');
  if (/\/proc\/\S+\/environ/.test(plain)) return PRYING;
  if (/(?:<\(|\$\(|`)\s*(?:curl|wget)\b/.test(plain)) return 'running a download';
  for (const [, separator, part = ''] of plain.matchAll(/(^|\|\||\|&?|[;&\n(){}`])([^;&|\n(){}`]*)/g)) {
    const words = part.split(/\s+/).filter(Boolean);
    const names = words.map((word) => (word.includes('=') ? word : path.posix.basename(word)));
    const programs = WRAPPER.test(names[0] ?? '') || SHELL.test(names[0] ?? '') ? names : names.slice(0, 1);
    if (/^\|&?$/.test(separator ?? '') && programs.some((name) => SHELL.test(name))) return 'a pipe into a shell';
    const [refusal] = programs.flatMap((name, index) => programRefusal(name, words.slice(index + 1)) ?? []);
    if (refusal) return refusal;
  }
  return undefined;
}

function namesFolder(command: string, folder: string, except: string): boolean {
  const plain = command.replace(/['"\\]/g, '').replaceAll(except, '');
  return new RegExp(`(?<![\\w./-])${escapeRegExp(folder)}(?![\\w.-])`).test(plain);
}

/** Where a path really leads, whether or not its file exists yet. */
async function realPlace(file: string): Promise<string> {
  return (
    (await unlessMissing(fs.realpath(file))) ?? path.join(await realPlace(path.dirname(file)), path.basename(file))
  );
}

/** Why a tool may not be used so; undefined if it may. `root` is a real path. */
export async function toolRefusal(
  tool: string,
  input: Record<string, unknown>,
  { root, cwd, offLimits }: AgentFolders,
): Promise<string | undefined> {
  if (!TOOLS.includes(tool)) return `The tool ${tool} is not available.`;
  if (tool === 'Bash') {
    const command = String(input.command);
    const strays = offLimits && namesFolder(command, offLimits, root);
    const refusal = strays ? "reaching into the user's checkout" : commandRefusal(command);
    return refusal && `This command is blocked: ${refusal} is not allowed here.`;
  }
  const file = await realPlace(path.resolve(cwd, String(input.file_path ?? input.path ?? '.')));
  const parts = path.relative(root, file).split(path.sep);
  const isOutside = parts[0] === '..';
  const isPackage = file.split(path.sep).includes('node_modules');
  const isRefused =
    tool === 'Edit' || tool === 'Write'
      ? isOutside || /^(?:\.git|node_modules)$/m.test(parts.join('\n'))
      : isOutside && !isPackage;
  return isRefused ? `This is blocked: only the project's own files, under ${root}, may be used.` : undefined;
}
