import fs from 'node:fs/promises';
import { resolveChange } from '../../app/change.ts';
import type { Change } from '../../core/change.ts';
import type { Context } from '../../core/context.ts';
import { swallow } from '../../host/debug-log.ts';
import { git } from '../../host/git.ts';
import { gitIn, resolveNames } from '../../host/git-objects.ts';
import { isAncestor } from '../../repair/commits.ts';

const TRANSCRIPT_START_BYTES = 256 * 1024;

/** The commit that was checked out when a transcript began, going by the reflog. */
export async function commitAtStart(context: Context, transcript: string): Promise<string | undefined> {
  try {
    if (!(await fs.stat(transcript)).isFile()) return undefined;
    await using file = await fs.open(transcript);
    const { buffer } = await file.read(Buffer.alloc(TRANSCRIPT_START_BYTES));
    const began = Date.parse(/"timestamp": ?"([^"]+)"/.exec(buffer.toString())?.[1] ?? '');
    // The reflog counts whole seconds, and a commit in the first one may be the agent's.
    const before = new Date(began - 1000).toISOString().replace(/\.\d+/, '');
    return (await git(gitIn(context, context.cwd), 'rev-parse', '--verify', '--quiet', `HEAD@{${before}}`)).trim();
  } catch (error) {
    return swallow(error);
  }
}

export interface SessionChange {
  change: Change;
  /** The commit that holds exactly the working files; absent while some are uncommitted. */
  committed?: string;
  /** Whether the session left the files as it found them. */
  isUntouched: boolean;
}

/**
 * The change as `verify` sees it, reaching back to `since` where that is earlier. On the default branch the usual
 * base is one step back, so two commits would otherwise make a fault part of the base.
 */
export async function sessionChange(context: Context, since: string | undefined): Promise<SessionChange> {
  const inRepository = gitIn(context, context.cwd);
  const [usual, [tip, tipTree, sinceTree]] = await Promise.all([
    resolveChange(context, {}),
    resolveNames(inRepository, ['HEAD', 'HEAD^{tree}', ...(since ? [`${since}^{tree}`] : [])]).catch(() => []),
  ]);
  const committed = tipTree === usual.head.tree ? tip : undefined;
  if (sinceTree === usual.head.tree) return { change: usual, committed, isUntouched: true };
  const usualBase = usual.base?.commit ?? tip;
  const reachesBack =
    since && usualBase && since !== usual.base?.commit && (await isAncestor(inRepository, since, usualBase));
  const change = reachesBack ? await resolveChange(context, { base: since }) : usual;
  return { change, committed, isUntouched: change.identical };
}
