import path from 'node:path';
import { includedFilesDigest } from '../app/included-files.ts';
import type { Project } from '../config/project.ts';
import { projectEnvironment } from '../config/variables.ts';
import { appSettings } from '../core/caller-variables.ts';
import type { Context } from '../core/context.ts';
import type { PinnedInputs, QueuedRequest } from '../core/order.ts';
import { readText } from '../host/files.ts';
import { hashSortedJson } from '../host/hash.ts';
import { ACCEPTANCES_NAME } from '../store/acceptances.ts';

/** Equal for two requests that must get the same verdict. `besides` is whatever else decides it. */
export function identityOf(
  { session, attempt, deadline, repeats, ...asked }: QueuedRequest,
  pin: PinnedInputs,
  besides: unknown,
): string {
  return hashSortedJson([asked, pin, besides]);
}

/** What decides a verdict on this machine and is in no tree. */
export async function circumstancesOf(
  project: Project,
  pin: Pick<PinnedInputs, 'change'>,
  context: Context,
): Promise<unknown> {
  return [
    project.root,
    appSettings(await projectEnvironment(project, context.env)),
    await readText(path.join(project.root, ACCEPTANCES_NAME)),
    pin.change && (await includedFilesDigest(context)),
  ];
}

/** A running app may have changed since a request began to look at it, so only one that still waits speaks for it. */
export function isJoinable({ change }: PinnedInputs, order: QueuedRequest, hasStarted: boolean): boolean {
  return !hasStarted || (order.kind === 'verify' && change !== undefined);
}
