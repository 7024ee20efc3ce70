const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'[^']*'|\\.`;
const COMMAND = new RegExp(String.raw`(?:${QUOTED}|\d?>&\d?|[^;&|"'\\])+`, 'g');
const WORD = new RegExp(String.raw`(?:${QUOTED}|[^\s"'\\])+`, 'g');
const SETTINGS = new RegExp(String.raw`^(?:(?:cross-env(?:-shell)?|env|exec)\s+|\w+=(?:${QUOTED}|[^\s"'\\])*\s+)*`);
const LAUNCHER = /^(?:(?:npx|bunx|(?:pnpm|npm) exec)(?: -\S+)* |dotenv .*?-- |(?:\.\/)?node_modules\/\.bin\/)/;

/** The commands of a line of shell, whatever joins them. */
export function commandsOf(line: string): string[] {
  return (line.match(COMMAND) ?? []).map((command) => command.trim()).filter(Boolean);
}

/** The words of a command, without their quotes. */
export function shellWords(command: string): string[] {
  const unquoted = (part: string) =>
    part.startsWith('\\') ? part.slice(1) : part.slice(1, -1).replace(/\\(["\\])/g, '$1');
  return (command.match(WORD) ?? []).map((word) => word.replace(new RegExp(QUOTED, 'g'), unquoted));
}

/** The variables that a command sets before its program, as the shell spells that: `A=1 B=2 `. */
export function assignmentsOf(command: string): string {
  const settings = (SETTINGS.exec(command)?.[0].match(WORD) ?? []).filter((word) => word.includes('='));
  return settings.map((setting) => `${setting} `).join('');
}

/** A command from its program's name on. */
export function fromProgram(command: string): string {
  return command.replace(SETTINGS, '').replace(LAUNCHER, '').replace(SETTINGS, '');
}

/** The parts of a line that `&` runs at once. */
export function inBackground(line: string): string[] {
  const part = new RegExp(String.raw`(?:${QUOTED}|&&|\d?>&\d?|&>|[^&"'\\])+`, 'g');
  return (line.match(part) ?? []).map((job) => job.trim()).filter((job) => job && job !== 'wait');
}
