import { isMissingPage } from '../../../compare/captures.ts';
import { WEIGHTS } from '../../../compare/coverage/leads.ts';
import { type Capture, couldWrite, requestFailed } from '../../../core/capture.ts';
import type { Config, Flow } from '../../../core/config.ts';
import type { PageControls } from '../../../core/control.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { Plan } from '../../../core/plan.ts';
import { checkedCells, finalAttempts } from '../../../core/run.ts';
import { plural } from '../../../core/text.ts';
import { addressMayWrite } from '../../../core/writes.ts';
import type { Runner } from '../../runner.ts';
import type { CoverageTracker } from '../coverage-tracker.ts';
import type { Planner } from '../plan/planner.ts';
import type { SidePlayer } from '../sides/side-player.ts';
import { labelOf, type PathStart, pathAsFlow, type SearchPath, visit } from './path.ts';
import type { SaveFlow } from './save-path.ts';
import { PathQueue } from './search.ts';

export interface SearchContext {
  config: Config;
  planner: Planner;
  /** The start page, and the routes of changed files. */
  routes: string[];
  saveFlow?: SaveFlow;
  paths?: Flow[];
  runner: Runner;
  player: SidePlayer;
  tracker: CoverageTracker;
  failOnChange: boolean;
}

/** Where paths may begin, each with its controls if those have been seen. */
function startsOf({ runner, tracker, player, config, routes }: SearchContext) {
  const [{ cells }, { pages }] = [runner.run, tracker];
  const starts = new Map<string, { start: PathStart; page?: PageControls }>();
  // A page has other controls at another size.
  const hasOneViewport = new Set(cells.map(({ viewport }) => viewport)).size === 1;
  const add = (start: PathStart, page?: PageControls) => {
    if (!player.data.mayWrite && !start.route && addressMayWrite(start.label)) return;
    const key = JSON.stringify([start.steps, start.useState]);
    if (!starts.get(key)?.page) starts.set(key, { start, page: hasOneViewport ? page : undefined });
  };
  for (const cell of checkedCells(runner.run)) {
    const [[capture], page] = [finalAttempts(cell), pages.get(cell.flow)];
    if (!page || capture?.outcome !== 'passed') continue;
    const flow = config.flows?.find(({ id, name, skip }) => !skip && (id ?? name) === cell.flow);
    if (!flow) {
      add(visit(page.route), page);
      continue;
    }
    const { steps = [], useState, mocks, dialog } = flow;
    // Unless the data is disposable, a flow that writes is played as often as its author meant, and no more.
    const onlyReads = !capture.requests.some(couldWrite);
    const mayRepeat = steps[0]?.action === 'navigate' && (onlyReads || player.data.mayWrite);
    if (mayRepeat) add({ label: cell.flow, steps, useState, mocks, dialog, route: page.route }, page);
    else add(visit(page.route, useState));
    if (steps[0]?.action === 'navigate') add(visit(steps[0].url ?? steps[0].value ?? '/', useState));
  }
  const crawled = new Set(cells.map(({ flow }) => flow));
  for (const route of routes.filter((one) => !crawled.has(one))) add(visit(route));
  return [...starts.values()];
}

/** A path that is worth playing on both sides. */
export interface PromisingPath {
  path: SearchPath;
  /** It ran changed code that had not run. */
  hasGained: boolean;
  /** Where it ended on the head. */
  route?: string;
}

/**
 * Paths that showed nothing, and are compared because they should have, or because what they ran cannot be known.
 * Fewer are needed once the change has been seen on a screen.
 */
const MOST_ON_TRUST = { unseen: 8, seen: 2 };

function troublesOf({ console, requests, outcome, findings }: Capture): string[] {
  const errors = console.filter(({ type }) => type === 'error').map(({ text }) => text);
  const failures = requests.filter(requestFailed).map(({ method, url, status }) => `${method} ${url} ${status}`);
  return [...errors, ...failures, ...(outcome === 'failed' ? findings.map(({ summary }) => summary) : [])];
}

const screenOf = (capture?: Capture): string => JSON.stringify(capture?.steps.at(-1)?.reading);

/** Tries paths on the head until the changed code has run or the budget is spent. */
export async function scout(
  searchContext: SearchContext,
  planOf: (flows: Flow[]) => Plan,
): Promise<{ finds: PromisingPath[]; warnings: string[] }> {
  const { runner, player, tracker } = searchContext;
  const { cells } = runner.run;
  const warnings: string[] = [];
  const search = new PathQueue();
  for (const { start, page } of startsOf(searchContext)) {
    if (page) search.extend({ start, moves: [] }, page, start.label);
    else search.add({ start, moves: [] });
  }
  const known = new Set(cells.flatMap((cell) => finalAttempts(cell)).flatMap(troublesOf));
  const executed = () =>
    tracker.files().reduce((sum, file) => sum + file.executed.length - (file.unseen?.lines.length ?? 0), 0);
  const [finds, onTrust]: [PromisingPath[], PromisingPath[]] = [[], []];
  let deadline = Infinity;

  for (let tries = 0; !tracker.isSatisfied(); tries++) {
    const leads = tracker.leads();
    const path = search.next(leads);
    if (!path) break;
    if (tries === LIMITS.reachTries.value || Date.now() > deadline) {
      warnings.push(`The search for a way to the changed code stopped after ${plural(tries, 'path')}.`);
      break;
    }
    if (tries === 0) await player.refresh('head');
    runner.services.emit({ type: 'progress', text: `Trying ${labelOf(path)}` });
    const [before, plan] = [executed(), planOf([pathAsFlow(path)])];
    const playOptions = { tracker, restrained: true, scouting: true };
    const [forget, couldWrite] = [tracker.ledger?.checkpoint(), player.data.mayWrite];
    const attempt = async () => (await player.play('head', plan, `scout-${tries}`, playOptions)).at(-1)?.[1];
    let capture = await attempt();
    let isOld = player.headCrash !== undefined && (await player.excuseCrash(plan));
    // What ran on the way to such a crash is compared with nothing.
    if (isOld) forget?.();
    if (isOld && couldWrite && !player.data.mayWrite) {
      await player.refresh('head');
      [capture, isOld] = [await attempt(), false];
    }
    runner.services.signal.throwIfAborted();
    if (tries === 0) deadline = Date.now() + LIMITS.reachMs.value;
    if (isOld || player.headCrash) {
      if (isOld) warnings.push(`The server exits on both sides after this, so no more was tried: ${labelOf(path)}`);
      else warnings.push(`This is what ended the head's server: ${labelOf(path)}`);
      break;
    }
    if (
      path.start.route &&
      capture?.steps.slice(0, path.start.steps.length).some(({ status }) => status === 'failed')
    ) {
      search.abandon(path.start);
      continue;
    }
    // A route that was guessed from a file's name need not exist.
    if (path.moves.length === 0 && isMissingPage(capture)) continue;
    const page = tracker.pages.get(labelOf(path));
    const find = { path, hasGained: executed() > before, route: page?.route };
    const troubles = capture ? troublesOf(capture).filter((one) => !known.has(one)) : [];
    for (const trouble of troubles) known.add(trouble);
    const isWhole = capture?.outcome === 'passed' && capture.steps.at(-1)?.status === 'passed';
    const isAimed = path.moves.slice(-1).some(({ control }) => leads.weigh(control) >= WEIGHTS.calls);
    const isBlind = !tracker.knowsChange || tracker.files().some(({ unmeasured }) => unmeasured.length > 0);
    if (find.hasGained || troubles.length > 0) finds.push(find);
    else if (isWhole && (isBlind || isAimed)) onTrust.push(find);
    if (isWhole && page) search.extend(path, page, screenOf(capture));
  }
  const isSeen = cells.some(({ comparison }) => comparison?.moved.length);
  // A path passes through all that its beginning does.
  const all = [...finds, ...onTrust.slice(0, MOST_ON_TRUST[isSeen ? 'seen' : 'unseen'])];
  const leadsOn = (one: PromisingPath, other: PromisingPath) =>
    labelOf(other.path).startsWith(`${labelOf(one.path)} → `);
  const isCovered = (one: PromisingPath) =>
    all.some((other) => leadsOn(one, other) && (finds.includes(other) || !finds.includes(one)));
  return { finds: all.filter((one) => !isCovered(one)), warnings };
}
