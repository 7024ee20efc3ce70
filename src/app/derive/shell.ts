/** Looksee supplies these to every command, so that a committed run-book needs no path of one machine. */
export const STATIC_SERVER_VARIABLE = 'LOOKSEE_STATIC_SERVER';
export const PYTHON_VARIABLE = 'LOOKSEE_PYTHON';
export const DJANGO_VARIABLE = 'LOOKSEE_DJANGO';
export const NODE_VARIABLE = 'LOOKSEE_NODE_BIN';
export const PHP_ROUTER_VARIABLE = 'LOOKSEE_PHP_ROUTER';

export const LOOPBACK = '127.0.0.1';
/** The flags with which most servers are given their address. */
export const ADDRESS = `--host ${LOOPBACK} --port \${PORT}`;

/** A name from the project as one word of a command, which neither the shell nor the program reads as more. */
export function word(text: string): string {
  const operand = text.replace(/^-/, './-');
  return /^[\p{L}\p{N}_@+=:,./-]+$/u.test(operand) ? operand : `'${operand.replace(/['$]/g, "'\\$&'")}'`;
}

export function inFolder(folder: string | undefined, command: string): string {
  return folder ? `cd ${word(folder)} && ${command}` : command;
}

/** With `singlePage`, an unknown route is answered with `index.html`. */
export function serveFiles(folder: string, { singlePage = false } = {}): string {
  return `node "\${${STATIC_SERVER_VARIABLE}}" ${word(folder)}${singlePage ? ' --single-page' : ''}`;
}
