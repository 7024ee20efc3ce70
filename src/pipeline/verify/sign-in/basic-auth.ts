import type { Side } from '../../../core/capture.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { CapturesByCell } from '../../../store/capture-cache.ts';
import { pathAsFlow, pathTo, visit } from '../reach/path.ts';
import { planOf, type SearchContext } from '../reach/scout.ts';
import { configuredAccounts, foundAccounts } from './accounts.ts';

/**
 * Where these captures of a side were asked for a password by HTTP Basic, finds an account that it takes, and has the
 * player use that from now on. Resolves to whether it did.
 */
export async function answerBasicAuth(context: SearchContext, side: Side, captures: CapturesByCell): Promise<boolean> {
  const { config, planner, player, tracker } = context;
  const requests = captures.flatMap(([, capture]) => capture.requests);
  const asking = requests.find(({ asksBasicAuth, resourceType }) => asksBasicAuth && resourceType === 'document');
  if (!asking || config.basicAuth || player.hasSoughtBasicAuth) return false;
  player.hasSoughtBasicAuth = true;
  const plan = planOf(context, [pathAsFlow(pathTo(visit(new URL(asking.url).pathname)))]);
  const found = (await foundAccounts(tracker, player.data)).slice(0, LIMITS.refusedAccounts.value);
  for (const { email, name, password } of [...configuredAccounts(config), ...found]) {
    player.basicAuth = { username: planner.expand(name ?? email ?? ''), password: planner.expand(password) };
    const tried = await player.play(side, plan, 'scout-basic', { restrained: true, scouting: true });
    const pages = tried.flatMap(([, one]) => one.requests).filter(({ resourceType }) => resourceType === 'document');
    if (pages.length > 0 && pages.every(({ status }) => status > 0 && status !== 401)) return true;
  }
  player.basicAuth = undefined;
  return false;
}
