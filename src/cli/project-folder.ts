import path from 'node:path';
import type { Command } from 'commander';
import { configuredFolder } from '../config/project.ts';

/**
 * The folder that a command works in: in a subfolder of a project, the project's. The paths that it was given are
 * then made absolute, because they start where it was typed.
 */
export async function enterProject(parsed: Command, cwd: string): Promise<string> {
  if (parsed.name() === 'init' || parsed.getOptionValue('config') !== undefined) return cwd;
  const folder = (await configuredFolder(cwd)) ?? cwd;
  if (folder === cwd) return cwd;
  const paths = parsed.options.filter(({ flags }) => /<(?:file|dir)>/.test(flags)).map((one) => one.attributeName());
  for (const name of [...paths, 'plan']) {
    const given = parsed.getOptionValue(name);
    if (given) parsed.setOptionValue(name, path.resolve(cwd, given));
  }
  return folder;
}
