import path from 'node:path';
import jsonc from 'jsonc-parser';
import { commandList, type Runbook } from '../../core/runbook.ts';
import { escapeRegExp } from '../../core/text.ts';

/** What people run when Looksee is only given an address. */
const USUAL_SCRIPTS = 'start dev serve build';

export const hasWord = (text: string, word: string): boolean =>
  text.includes(word) && new RegExp(`(?<![\\w-])${escapeRegExp(word)}(?![\\w:-])`).test(text);

/** The commands and folders by which the app is built and served, with the scripts that they run written out. */
export function startText(tree: Map<string, string>, runbook: Runbook | undefined): string {
  const processes = runbook ? [{ ...runbook, ...runbook.serve }, ...(runbook.services ?? [])] : [];
  const commands = processes.flatMap(({ cmd, cwd = '', build }) => [cmd, cwd, ...commandList(build)]);
  let text = runbook ? commands.join('\n') : USUAL_SCRIPTS;
  const folders = new Set(['.', ...processes.map(({ cwd = '.' }) => cwd)]);
  const scripts = [...folders].flatMap((folder): [name: string, command: unknown][] => {
    const read = (name: string) => tree.get(path.posix.join(folder, name)) ?? '';
    const manifest = jsonc.parse(read('package.json'));
    return [...Object.entries(manifest?.scripts ?? {}), ['node', manifest?.main], ['make', read('Makefile')]];
  });
  const isRun = (name: string) =>
    hasWord(text, name) || hasWord(text, name.replace(/^(?:pre|post)/, '')) || text.includes(name.replace(/:.*/, ':*'));
  for (let at = 0; at >= 0; ) {
    at = scripts.findIndex(([name]) => isRun(name));
    if (at >= 0) text += `\n${scripts.splice(at, 1)[0]?.[1] ?? ''}`;
  }
  return text;
}
