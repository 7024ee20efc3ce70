import path from 'node:path';
import { commandsOf, fromProgram, shellWords } from './command-line.ts';
import { type Package, readManifest } from './manifest.ts';
import type { FolderCommand } from './stack.ts';
import { workspaceAround } from './workspace.ts';

/** A command that has a package manager run a script. */
interface ScriptCall {
  folder: string;
  script: string;
  text: string;
  flags: string[];
}

const FOLDER_FLAG = /^(?:--prefix|--cwd|--dir|-C)$/;
const MEMBER_FLAG = /^(?:-w|--workspace|workspace|--filter|-F)$/;
const DEEPEST = 6;

async function memberFolder(from: string, name: string): Promise<string> {
  const { members } = await workspaceAround(from);
  const named = members.find(({ manifest }) => [manifest.name, manifest.name?.split('/')[1]].includes(name));
  return named?.folder ?? path.resolve(from, name);
}

/** The script that a command runs, in whichever package it names; undefined if it runs none. */
export async function scriptCall({ folder: from, command }: FolderCommand): Promise<ScriptCall | undefined> {
  const [manager = '', ...words] = shellWords(fromProgram(command)).flatMap((word) =>
    /^--(?:prefix|cwd|dir|workspace|filter)=/.test(word) ? word.split('=') : word,
  );
  if (!/^(?:npm|yarn|pnpm|bun)$/.test(manager)) return undefined;
  let folder = from;
  const rest: string[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const isOwn = manager === 'npm' || rest.length === 0;
    if (word === '--') rest.push(...words.splice(0));
    else if (isOwn && FOLDER_FLAG.test(word)) folder = path.resolve(from, words.shift() ?? '');
    else if (isOwn && MEMBER_FLAG.test(word)) folder = await memberFolder(from, words.shift() ?? '');
    else if (!isOwn || !/^(?:-|run(?:-script)?$)/.test(word)) rest.push(word);
  }
  const [script = '', ...flags] = rest;
  const text = (await readManifest(folder)).scripts[script];
  return text ? { folder, script, text, flags } : undefined;
}

/** The commands of a line, each with the folder that `cd` has led to by then. */
export function stepsOfLine({ folder: from, command: line }: FolderCommand): FolderCommand[] {
  let folder = from;
  return commandsOf(line.replace(/^\((.*)\)$/, '$1')).flatMap((command) => {
    const [program, place = ''] = shellWords(command);
    if (program !== 'cd') return { folder, command };
    folder = path.resolve(folder, place);
    return [];
  });
}

/** The programs that a line runs in the end, through any scripts, each from its name on. */
export async function programsRunBy(line: FolderCommand, depth = 0): Promise<FolderCommand[]> {
  const found = stepsOfLine(line).map(async (step) => {
    const call = depth < DEEPEST ? await scriptCall(step) : undefined;
    if (!call) return { ...step, command: fromProgram(step.command).replace(/^(?:yarn|pnpm) (?!install|-)/, '') };
    return programsRunBy({ folder: call.folder, command: [call.text, ...call.flags].join(' ') }, depth + 1);
  });
  return (await Promise.all(found)).flat();
}

export const programsOfScript = ({ folder, manifest }: Package, script = ''): Promise<FolderCommand[]> =>
  programsRunBy({ folder, command: manifest.scripts[script] ?? '' });
