import { isMissingPage, isRefusedPage, rechecksOf } from '../../../compare/captures.ts';
import { cameOnlyOnce, hasProblem, isRaceOfBoth, problemsOfSide, problemsOnlyIn } from '../../../compare/problems.ts';
import type { BrowserProblem, Capture, Side } from '../../../core/capture.ts';
import type { Defect } from '../../../core/defect.ts';
import type { Finding } from '../../../core/finding.ts';
import { FINDING_CODES } from '../../../core/finding-codes.ts';
import { type Cell, finalAttempts } from '../../../core/run.ts';
import { hashJson } from '../../../host/hash.ts';
import { findingsOf, flowAndViewport, note } from '../../findings.ts';
import { routeIdentity } from '../plan/crawl.ts';
import { noRouteLoads } from '../sides/missing-servers.ts';
import { movedFindings } from './moved-findings.ts';
import { newFatalErrors, serverCause } from './server-errors.ts';
import { buildFinding } from './start-findings.ts';

export interface FindingContext {
  scratch: string;
  /** The cells are crawled routes, which nobody asked for by name. */
  crawled: boolean;
  /** They are judged as crawled ones, though no page need link to them. */
  areAskedFor?: boolean;
  /** The head is the base, so whatever is wrong with it was wrong before. */
  identical: boolean;
  /** There is a base that starts, so each cell should have a capture of it. */
  hasBase: boolean;
  failOnChange: boolean;
}

/** What a cell's neighbours say about it. */
interface NeighbourCells {
  isLinked: Record<Side, boolean>;
  baseCaptures: Capture[];
  fatalErrorsOf(head: Capture): Finding[];
}

const IF_MEANT = 'Nothing to do, if that is meant.';
const NEW_PROBLEMS = {
  uncaught: ['new_error', 'New uncaught error'],
  request: ['new_failed_request', 'New failed request'],
  page: ['new_error_page', 'New error page'],
} as const;

/** A page that came or went is a change, which a person can accept. */
function routeNote(code: 'route_added' | 'route_removed', { flow, viewport }: Cell, summary: string): Finding {
  return { ...note(code, summary, IF_MEANT), digest: hashJson(code, flow, viewport) };
}

/** A development server builds a page when it is asked for, and shows the compiler's lines on it. */
function buildFailure(fresh: BrowserProblem[]): Finding | undefined {
  const screen = fresh.find(({ key }) => key === 'error screen')?.summary ?? '';
  const [lines] = /(?:Build Error|Failed to compile|Failed to resolve import|Transform failed).*/s.exec(screen) ?? [];
  if (!lines) return undefined;
  const hint = 'The base builds, so the change broke this: fix the error that is quoted.';
  return buildFinding(`The head does not build: ${lines}`, hint);
}

function problemFinding({ kind, key, summary, status = 0 }: BrowserProblem): Finding {
  const [code, title] = NEW_PROBLEMS[kind as keyof typeof NEW_PROBLEMS];
  // A refusal can be meant; a crash cannot.
  const digest = status >= 400 && status < 500 ? hashJson(code, key) : undefined;
  return { code, blocking: true, summary: `${title}: ${summary}`, hint: 'The base does not have it: fix it.', digest };
}

function findingOnPassedPage(problem: BrowserProblem, cell: Cell): Finding {
  const [finding, again] = [problemFinding(problem), rechecksOf(cell).head];
  // A person may have accepted a refusal.
  if (finding.digest || !cameOnlyOnce(problem, again)) return finding;
  const summary = `In 1 of ${again.length + 1} captures of the head, and none of the base: ${problem.summary}`;
  return note('error_not_repeated', summary, 'Find the race.');
}

export const isUnrepeated = ({ code }: Finding): boolean => code === 'error_not_repeated';

/** Such an error can neither be laid to the change nor passed over. */
export function unrepeatedErrors(findings: readonly Finding[]): Defect[] {
  const { flow } = findings.find(isUnrepeated) ?? {};
  const message = `An error came once in ${flow}, so it is not known whether the change brought it.`;
  return flow ? [{ code: 'error_not_repeated', message, hint: 'If the change cannot cause it, verify again.' }] : [];
}

/** What the base has too, and passes with, is not why the head failed. */
function withoutOldCauses(finding: Finding, head: Capture | undefined, base: Capture | undefined): Finding {
  const old = base?.outcome === 'passed' ? head?.problems?.filter((problem) => hasProblem(base, problem)) : [];
  const causes = finding.causes?.filter((cause) => !old?.some(({ summary }) => cause.summary === summary));
  // The hint of a finding that has causes only points to them.
  if (causes?.length === 0) return { ...finding, causes: undefined, hint: FINDING_CODES[finding.code].remedy };
  return { ...finding, causes };
}

/** A flow that fails fails the run, even if it did so before. A crawled route does so only if that is new. */
function failedFindings(cell: Cell, base: Capture | undefined, fresh: BrowserProblem[], crawled: boolean): Finding[] {
  // Nobody wrote a crawled route's assertion, so the problem itself is the finding.
  if (crawled && fresh.length > 0) return fresh.map(problemFinding);
  const [head] = finalAttempts(cell);
  const isNewRoute = crawled && isMissingPage(base) && !isMissingPage(head);
  const preexisting = (base?.outcome === 'failed' && !isNewRoute) || undefined;
  const failures = findingsOf(cell).map((one) => ({
    ...withoutOldCauses(one, head, base),
    preexisting,
    blocking: !(crawled && preexisting),
  }));
  const told = failures
    .flatMap(({ summary, causes = [] }) => [summary, ...causes.map((cause) => cause.summary)])
    .join();
  return [...failures, ...fresh.filter(({ summary }) => !told.includes(summary.slice(0, 40))).map(problemFinding)];
}

function passedFindings(
  cell: Cell,
  head: Capture,
  base: Capture | undefined,
  circumstances: FindingContext,
): Finding[] {
  const again = rechecksOf(cell);
  const isOld = (problem: BrowserProblem) =>
    (base && hasProblem(base, problem)) || isRaceOfBoth(problem, again.head, again.base);
  const old = head.problems?.find((problem) => problem.kind === 'uncaught' && isOld(problem));
  const isNewRoute = circumstances.crawled && isMissingPage(base);
  return [
    ...findingsOf(cell).filter(({ code }) => code === 'flaky'),
    ...(isNewRoute
      ? [routeNote('route_added', cell, `${cell.flow} is new, and loads.`)]
      : movedFindings(cell, circumstances.failOnChange)),
    ...(old
      ? [{ ...note('preexisting_error', `The base has this error too: ${old.summary}`, IF_MEANT), preexisting: true }]
      : []),
  ];
}

/** The problems that the change brought. */
function freshProblems(
  cell: Cell,
  head: Capture,
  base: Capture | undefined,
  { isLinked, baseCaptures }: NeighbourCells,
): BrowserProblem[] {
  // Where the base did not get as far, a fault that it has on its other pages is still not the change's.
  const elsewhere = base?.outcome === 'failed' ? baseCaptures : [];
  const [unseenHere, unseenAnywhere] = [problemsOnlyIn(head, base), problemsOnlyIn(head, base, ...elsewhere)];
  const own = problemsOfSide({ head, base, again: rechecksOf(cell) }, 'head');
  const isNewLink = isLinked.head && !isLinked.base;
  return (head.problems ?? []).filter((problem) => {
    const { kind, status = 0 } = problem;
    if (kind !== 'page') return kind !== 'console' && own.includes(problem) && unseenAnywhere.includes(problem);
    // The base lacks the page too, but sent nobody to it.
    return unseenHere.includes(problem) || (isNewLink && (status === 404 || status >= 500));
  });
}

async function judge(cell: Cell, circumstances: FindingContext, surroundings: NeighbourCells): Promise<Finding[]> {
  const { crawled, identical, hasBase, scratch } = circumstances;
  const [head] = finalAttempts(cell);
  if (!head || head.outcome === 'unverified') return [];
  const base = identical ? head : finalAttempts(cell, 'base')[0];
  // A defect tells why the base was not captured. Without it, nothing can be called new.
  if (hasBase && (!base || base.outcome === 'unverified')) {
    return crawled ? [] : findingsOf(cell).filter(({ blocking }) => blocking);
  }
  // The crawl also takes in the base's links, and guesses from the names of changed files.
  if (crawled && !surroundings.isLinked.head && isMissingPage(head)) {
    const summary = `${cell.flow} is gone, and no page links to it.`;
    return base?.outcome === 'passed' ? [routeNote('route_removed', cell, summary)] : [];
  }
  // A link that downloads a file leads to no page, which is wrong only if it led to one before.
  const isDownload = head.outcome === 'failed' && head.artifacts.downloads && !head.problems?.length;
  if (crawled && !cell.reached && isDownload && base?.outcome !== 'passed') return [];
  const fresh = freshProblems(cell, head, base, surroundings);
  const unbuilt = hasBase && buildFailure(fresh);
  if (unbuilt) return [unbuilt];
  const isRefusedAlike = crawled && fresh.length === 0 && [head, base].every(isRefusedPage);
  const onRefusal = isRefusedAlike ? movedFindings(cell, circumstances.failOnChange) : [];
  const [first, ...rest] =
    head.outcome === 'failed'
      ? [...failedFindings(cell, base, fresh, crawled), ...onRefusal]
      : [
          ...fresh.map((problem) => findingOnPassedPage(problem, cell)),
          ...passedFindings(cell, head, base, circumstances),
        ];
  // Short answers show two causes, and the server's own error says more than the page's.
  const causes = (first?.causes ?? []).toSpliced(
    1,
    0,
    ...(first?.blocking || first?.preexisting ? await serverCause(scratch, head) : []),
  );
  const inBrowser = first ? [{ ...first, causes: causes.length ? causes : undefined }, ...rest] : [];
  return [...surroundings.fatalErrorsOf(head), ...inBrowser];
}

/** What the cells say about the change. */
export async function findingsOfCells(cells: Cell[], circumstances: FindingContext): Promise<Finding[]> {
  const capturesOn = (side: Side) =>
    cells.flatMap((cell) => finalAttempts(cell, circumstances.identical ? 'head' : side));
  const linksOn = (side: Side) => new Set(capturesOn(side).flatMap(({ links = [] }) => links.map(routeIdentity)));
  const [headLinks, baseLinks, baseCaptures] = [linksOn('head'), linksOn('base'), capturesOn('base')];
  const fatalErrorsOf = newFatalErrors(capturesOn('head'), baseCaptures);
  const findings: Finding[] = [];
  for (const cell of cells) {
    const isAskedFor =
      !circumstances.crawled || circumstances.areAskedFor || cell.reached || cell.flow === cells[0]?.flow;
    const isIn = (links: Set<string>) => isAskedFor || links.has(routeIdentity(cell.flow));
    const own = await judge(cell, circumstances, {
      isLinked: { head: isIn(headLinks), base: isIn(baseLinks) },
      baseCaptures,
      fatalErrorsOf,
    });
    findings.push(...own.map((finding) => ({ ...finding, ...flowAndViewport(cell) })));
  }
  // With nothing to compare, an app of which no route loads has failed, unless it only turns visitors away.
  const loadsNowhere =
    !circumstances.hasBase &&
    !noRouteLoads(cells, false) &&
    cells.every((cell) => !cell.reached && finalAttempts(cell)[0]?.outcome === 'failed');
  return loadsNowhere
    ? findings.map((finding) => ({ ...finding, blocking: finding.blocking || finding.preexisting === true }))
    : findings;
}
