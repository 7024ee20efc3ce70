import type { Environment } from './context.ts';

/** The variables that only tell one shell, terminal or agent from another. */
const OF_THE_CALLER = new RegExp(
  `^(?:${[
    '_|SHLVL|PWD|OLDPWD|INIT_CWD|LINES|COLUMNS|PS[1-4]|STY|WINDOW|WINDOWID|GPG_TTY|STARSHIP_\\w+|ATUIN_\\w+',
    'TERM|COLORTERM|TERM_(?:PROGRAM|SESSION)\\w*|TMUX\\w*|(?:KITTY|WEZTERM|ITERM|ALACRITTY|ZELLIJ|GNOME_TERMINAL|VSCODE)_\\w+',
    'SSH_(?:AUTH_SOCK|AGENT_PID|CLIENT|CONNECTION|TTY)|(?:XDG|SHELL)_SESSION_ID|WT_SESSION|SECURITYSESSIONID',
    'CLAUDECODE|CLAUDE_(?:CODE_\\w+|SESSION_ID|PROJECT_DIR|ENV_FILE)|CODEX_(?:(?:SESSION|THREAD)_ID|SANDBOX\\w*)',
    'CURSOR_(?:AGENT|(?:TRACE|SESSION)_ID)|LOOKSEE_(?:SESSION|FAMILY)|VITEST_(?:POOL|WORKER)_ID',
    'npm_(?:package|lifecycle)_\\w+|npm_(?:command|execpath|node_execpath)',
  ].join('|')})$`,
);

/** The variables that may change what an app does, in a fixed order. */
export function appSettings(env: Environment): [string, string | undefined][] {
  return Object.entries(env)
    .filter(([name, value]) => value !== undefined && !OF_THE_CALLER.test(name))
    .sort(([one], [other]) => (one < other ? -1 : 1));
}
