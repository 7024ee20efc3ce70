import path from 'node:path';
import type { Command } from 'commander';
import { configuredFolder } from '../config/project.ts';

const NAMES_A_PATH = /<(?:file|dir|folder)>/;

/**
 * The folder that a command works in: in a subfolder of a project, the project's. The paths that it was given are
 * then made absolute, because they start where it was typed.
 */
export async function enterProject(parsed: Command, cwd: string): Promise<string> {
  if (parsed.name() === 'init' || parsed.getOptionValue('config') !== undefined) return cwd;
  const folder = (await configuredFolder(cwd)) ?? cwd;
  if (folder === cwd) return cwd;
  for (const option of parsed.options.filter(({ flags }) => NAMES_A_PATH.test(flags))) {
    const given = parsed.getOptionValue(option.attributeName());
    if (given) parsed.setOptionValue(option.attributeName(), path.resolve(cwd, given));
  }
  if (parsed.registeredArguments[0]?.name() === 'plan') parsed.args = parsed.args.map((one) => path.resolve(cwd, one));
  return folder;
}
