import type { RequestEntry, Side } from '../../../core/capture.ts';
import type { Finding } from '../../../core/finding.ts';
import { clip, oneLine } from '../../../core/text.ts';
import { hashJson } from '../../../host/hash.ts';
import { labelOf } from '../reach/path.ts';
import type { Scout, TriedPath } from '../reach/scout.ts';
import { pathnameOf } from './recognise.ts';
import type { FormAttempt, RefusedSignIn, SignIns } from './sign-ins.ts';

/** Resolves to the try that the side has refused, if it has. */
async function refusalBy(side: Side, scout: Scout, { entry }: RefusedSignIn): Promise<TriedPath | undefined> {
  // Earlier refusals may have locked the account.
  if (entry.length > 1 || side === 'head') scout.startAfresh(side);
  for (const { again } of entry) {
    const { tried, worked } = await again(side);
    if (!worked) return tried;
  }
  return undefined;
}

const isAnswered = ({ resourceType, status }: RequestEntry): boolean =>
  !/^(?:document|fetch|xhr)$/.test(resourceType) || (status > 0 && status < 500 && status !== 429);

/** The app has had its say, so that another try would end the same. */
const isPlainRefusal = ({ isWhole, capture }: TriedPath): boolean =>
  Boolean(isWhole && capture?.steps.some(({ action }) => action === 'type') && capture.requests.every(isAnswered));

function findingOf({ entry, said }: RefusedSignIn): Finding {
  const { path, page } = (entry.at(-1) as FormAttempt).tried;
  const words = said ? `, which says "${clip(oneLine(said), 120)}"` : '';
  return {
    code: 'sign_in_broken',
    blocking: true,
    flow: labelOf(path),
    summary: `Signing in works on the base, and on the head ends at ${clip(pathnameOf(page?.route ?? 'no page'), 80)}${words}.`,
    hint: 'Fix the sign-in. If this account is meant to be refused, a person can run `verify --accept`.',
    digest: hashJson('sign_in_broken', labelOf(path)),
  };
}

/** Looks for an account that the base lets in and the head does not. This ends the head's sessions. */
export async function brokenSignIn(signIns: SignIns): Promise<{ finding: Finding; entry: TriedPath[] } | undefined> {
  const { scout } = signIns;
  const { tracker, player } = scout.context;
  const refusals = signIns.refusals.splice(0);
  // Tests spell out accounts that no seed makes, and asking the base for those would start it in every run.
  const fact = hashJson(
    'refused',
    refusals.map(({ entry }) => entry.map(({ tried }) => tried.path.start.steps)),
  );
  let isLasting = refusals.length > 0 && player.data.isOwn && !refusals.some(({ isGiven }) => isGiven);
  if (isLasting && (await player.baseCache?.has(fact))) return undefined;
  for (const refusal of refusals) {
    const onBase = await refusalBy('base', scout, refusal);
    isLasting &&= onBase !== undefined && isPlainRefusal(onBase);
    if (onBase) continue;
    const forget = tracker.ledger?.checkpoint();
    // A sign-in that is not the user's own is tried twice. On their data, a second refusal could lock it.
    if (!player.data.mayWrite || (await refusalBy('head', scout, refusal)))
      return { finding: findingOf(refusal), entry: refusal.entry.map(({ tried }) => tried) };
    forget?.();
  }
  if (isLasting && player.isBaseSound) await player.baseCache?.note(fact);
  return undefined;
}
