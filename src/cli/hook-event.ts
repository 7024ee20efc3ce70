import type { Readable } from 'node:stream';

/** How long a pipe that stays open and silent is waited for. */
const PATIENCE_MS = 2000;

export interface HookEvent {
  session?: string;
  cwd?: string;
  transcript?: string;
  /** Cursor calls its hook also when the person stopped the agent. */
  wasAborted: boolean;
}

function readJson(stdin: Readable): Promise<Record<string, unknown> | undefined> {
  return new Promise((resolve) => {
    let text = '';
    const finish = (value?: Record<string, unknown>) => {
      clearTimeout(timer);
      stdin.destroy();
      resolve(value);
    };
    const timer = setTimeout(finish, PATIENCE_MS);
    stdin.on('end', finish).on('error', () => finish());
    stdin.setEncoding('utf8').on('data', (chunk) => {
      text += chunk;
      timer.refresh();
      try {
        finish(JSON.parse(text.trim()));
      } catch {
        // The rest is still to come.
      }
    });
  });
}

/** What an agent says of its stop, under any agent's names. With a terminal, nothing or nonsense, it is empty. */
export async function readHookEvent(stdin: Readable & { isTTY?: boolean }): Promise<HookEvent> {
  const event = (stdin.isTTY ? undefined : await readJson(stdin)) ?? {};
  const first = (...values: unknown[]) => values.find((value) => typeof value === 'string');
  return {
    session: first(event.session_id, event.sessionId, event.conversation_id),
    cwd: first(event.cwd, ...[event.workspace_roots].flat()),
    transcript: first(event.transcript_path, event.transcriptPath),
    wasAborted: event.status === 'aborted',
  };
}
