import { type Runbook, runbookSchema } from '../../core/runbook.ts';

export const NOTE_FORMS =
  '`serve: CMD`, `build: CMD`, `install: CMD`, `migrate: CMD`, `seed: CMD` (`none` drops one), `cwd: FOLDER`, `ready: /PATH`, ' +
  "`env: NAME=VALUE`, `dev`, `production`, or an app's name or folder";

function edited(runbook: Partial<Runbook>, key: string, value: string): unknown {
  const { serve, env } = runbook;
  if (key === 'serve') return { ...runbook, serve: { ...serve, cmd: value } };
  if (key === 'ready') return { ...runbook, serve: { ...serve, readyWhen: { ...serve?.readyWhen, urlPath: value } } };
  if (key !== 'env') return { ...runbook, [key]: value === 'none' ? undefined : value };
  const [, name, text] = /^([A-Za-z_]\w*)=(.*)$/.exec(value) ?? [];
  return name && { ...runbook, env: { ...env, [name]: text } };
}

/** The run-book as a note of the form `key: value` changes it; undefined for any other note, or a wrong value. */
export function amendedBy(note: string, runbook: Runbook | undefined): Runbook | undefined {
  const [, key, value] = /^(serve|build|install|migrate|seed|cwd|ready|env)\s*:\s*(.+)$/i.exec(note) ?? [];
  return key && value ? runbookSchema.safeParse(edited(runbook ?? {}, key.toLowerCase(), value)).data : undefined;
}
