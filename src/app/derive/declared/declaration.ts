import type { FolderCommand } from '../stack.ts';

/** A line of shell with which a project says that it starts something. */
export interface ShellLine extends FolderCommand {
  name?: string;
  port?: number;
  /** The variables that it is given, as the shell spells them: `A=1 B=2 `. */
  assignments?: string;
}

export interface DeclaredLines {
  source: string;
  lines: ShellLine[];
  /** It counts only where it starts several processes: of one, the table of stacks knows as much. */
  ifSeveral?: boolean;
}

/** One process that such a line comes to. */
export interface DeclaredProcess extends ShellLine {
  name: string;
  /** The programs that it runs, through any scripts. The last is the one that stays. */
  programs: FolderCommand[];
  /** A `tool` is for the developer's own use; a `watcher` compiles. */
  role: 'server' | 'worker' | 'watcher' | 'tool';
}

/** One place in which a project says how it is started. */
export interface StartDeclaration {
  /** As a phrase: `the script "dev"`. */
  source: string;
  /** What must have run before the processes start. */
  prepare: FolderCommand[];
  processes: DeclaredProcess[];
}

/** The port that a command or an address names. */
export function portIn(text: string): number | undefined {
  const port = Number(
    /(?:--port[ =]|\s-p[ =]?|\bPORT=|(?:^|[\d\]]|localhost|\s):|runserver )(\d{2,5})\b(?!\.)/.exec(text)?.[1],
  );
  return port > 0 && port < 65_536 ? port : undefined;
}
