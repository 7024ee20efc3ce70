import path from 'node:path';
import { shellWord } from '../../host/executable-command.ts';

/** The project's own program. Through npx, a missing one would be looked for in the registry, under a stranger's name. */
export const STEPWRIGHT = 'stepwright';

/** Its list names each test, by which a regression is told. */
const PLAYWRIGHT = 'npx playwright test --reporter=list';

const INTERPRETERS: Record<string, string> = {
  '.js': 'node',
  '.cjs': 'node',
  '.mjs': 'node',
  '.sh': 'bash',
  '.py': 'python3',
};

/** The command for a script where none is given: that of its test runner, else of its language. */
export function usualCommand(script: string, text: string, hasStepwright: boolean): string {
  if (text.includes('@playwright/test')) return PLAYWRIGHT;
  const isPlain = !hasStepwright && !/['"][@\w/-]*stepwright['"]/.test(text);
  return (isPlain && INTERPRETERS[path.extname(script)]) || STEPWRIGHT;
}

/** The command with its whole paths to `files` of the project made relative, so that it runs each checkout's own. */
export function relativeCommand(command: string, project: string, files: string[]): string {
  const [first, ...rest] = command.split(`${project}/`);
  const isFile = (part: string) =>
    files.some((file) => part.startsWith(file) && /^(?:$|[\s'";&|])/.test(part.slice(file.length)));
  return first + rest.map((part) => `${isFile(part) ? '.' : project}/${part}`).join('');
}

export function commandFor(command: string, script: string): string {
  const word = shellWord(script.startsWith('-') ? `./${script}` : script);
  return command.includes('{script}') ? command.replaceAll('{script}', () => word) : `${command} ${word}`;
}
