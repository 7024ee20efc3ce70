const LAUNCHER = '(?:corepack |npx(?: --package \\S+| -\\S+)* )?';
const OPTIONS = '(?: (?:--prefix|--dir|--cwd|--filter|-C) \\S+| -\\S+)*';
const NODE_INSTALL = `${LAUNCHER}(?:(?:npm|pnpm|yarn|bun)(?:@\\S+)?${OPTIONS} (?:ci|install|i)(?: .*)?|yarn(?:@\\S+)?${OPTIONS})`;
const PYTHON_INSTALL =
  '\\S*python[\\d.]* -m (?:venv|pip install) .*|\\S*pip3? install .*|uv (?:sync|venv|pip (?:install|sync))(?: .*)?|(?:poetry|pipenv|pdm) (?:install|sync)(?: .*)?';
const PREPARATION = 'cd \\S+|corepack enable|(?:\\.|source) \\S+/bin/activate';

export const NODE_TOOL = /\b(?:npm|pnpm|yarn|bun)\b/;

/** Whether a command line does nothing but these steps, each with its own variables at most. */
function consistsOf(command: string, ...steps: string[]): boolean {
  const step = new RegExp(`^(?:\\w+=\\S* )*(?:${[PREPARATION, ...steps].join('|')})$`);
  const parts = command.trim().split(/&&|[;\n]/);
  return !/[$`|<>]/.test(command) && parts.every((part) => step.test(part.trim().replace(/\s+/g, ' ')));
}

/** Whether all that it runs of the project's own are the install scripts of its packages. */
export const isNodeInstall = (command: string): boolean => consistsOf(command, NODE_INSTALL);

/** Whether it is known which files a command reads. A script of the project's may read any. */
export const isPlainInstall = (command: string): boolean => consistsOf(command, NODE_INSTALL, PYTHON_INSTALL);
