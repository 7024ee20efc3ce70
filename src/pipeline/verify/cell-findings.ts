import path from 'node:path';
import { problemsOnlyIn } from '../../compare/captures.ts';
import { digestOf } from '../../compare/digest.ts';
import type { Capture, Problem } from '../../core/capture.ts';
import type { Cause, Finding } from '../../core/finding.ts';
import { type Cell, finalAttempts } from '../../core/run.ts';
import { clip, oneLine } from '../../core/text.ts';
import { readText } from '../../host/files.ts';
import { findingsOf, placeOf } from '../rule.ts';
import { movedFindings } from './moved-findings.ts';

export interface Circumstances {
  scratch: string;
  /** The cells are crawled routes, which nobody asked for by name. */
  crawled: boolean;
  /** The head is the base, so whatever is wrong with it was wrong before. */
  identical: boolean;
  failOnChange: boolean;
}

const NEW_PROBLEMS = {
  uncaught: ['new_error', 'New uncaught error'],
  request: ['new_failed_request', 'New failed request'],
  page: ['new_error_page', 'New error page'],
} as const;

const isMissingPage = (capture?: Capture): boolean =>
  capture?.outcome === 'failed' &&
  Boolean(capture.problems?.some(({ kind, status }) => kind === 'page' && status === 404));

function problemFinding({ kind, key, summary, status = 0 }: Problem): Finding {
  const [code, title] = NEW_PROBLEMS[kind as keyof typeof NEW_PROBLEMS];
  // A refusal can be meant; a crash cannot.
  const digest = status >= 400 && status < 500 ? digestOf(code, key) : undefined;
  return { code, blocking: true, summary: `${title}: ${summary}`, hint: 'The base does not have it: fix it.', digest };
}

/** What the server printed about an error, which is the cause behind a 500. */
async function serverCause(scratch: string, { artifacts, requests }: Capture): Promise<Cause[]> {
  if (!artifacts.serverLog || !requests.some(({ status }) => status >= 500)) return [];
  const lines = ((await readText(path.join(scratch, artifacts.serverLog))) ?? '').split('\n').map(oneLine);
  const error = lines.find((line) => /^\W*[\w.]*(?:Error|Exception|NotFound)\b.*:/.test(line));
  const isOwnFrame = (line: string) =>
    /^(?:at |File ")/.test(line) && !/node_modules|node:|-packages|\/lib\/python/.test(line);
  const frame = lines.find((line) => line.startsWith('at ') && isOwnFrame(line)) ?? lines.findLast(isOwnFrame);
  return error
    ? [
        {
          code: 'server_error',
          summary: `The server said: ${clip(error, 160)}${frame ? ` (${clip(frame, 100)})` : ''}`,
        },
      ]
    : [];
}

function note(code: Finding['code'], summary: string): Finding {
  return { code, blocking: false, summary, hint: 'Nothing to do, if that is meant.' };
}

/** A flow that fails fails the run, even if it did so before. A crawled route does so only if that is new. */
function failedFindings(cell: Cell, base: Capture | undefined, fresh: Problem[], crawled: boolean): Finding[] {
  // Nobody wrote a crawled route's assertion, so the problem itself is the finding.
  if (crawled && fresh.length > 0) return fresh.map(problemFinding);
  const preexisting = base?.outcome === 'failed' || undefined;
  const failures = findingsOf(cell).map((one) => ({ ...one, preexisting, blocking: !(crawled && preexisting) }));
  const told = failures
    .flatMap(({ summary, causes = [] }) => [summary, ...causes.map((cause) => cause.summary)])
    .join();
  return [...failures, ...fresh.filter(({ summary }) => !told.includes(summary.slice(0, 40))).map(problemFinding)];
}

function passedFindings(cell: Cell, head: Capture, base: Capture | undefined, circumstances: Circumstances): Finding[] {
  const old = head.problems?.find(
    ({ kind, key }) => kind === 'uncaught' && base?.problems?.some((one) => one.key === key),
  );
  const isNewRoute = circumstances.crawled && isMissingPage(base);
  return [
    ...findingsOf(cell).filter(({ code }) => code === 'flaky'),
    ...(isNewRoute
      ? [note('route_added', `${cell.flow} is new, and loads.`)]
      : movedFindings(cell, circumstances.failOnChange)),
    ...(old
      ? [{ ...note('preexisting_error', `The base has this error too: ${old.summary}`), preexisting: true }]
      : []),
  ];
}

async function judge(cell: Cell, circumstances: Circumstances, isLinked: boolean): Promise<Finding[]> {
  const { crawled, identical, scratch } = circumstances;
  const [head] = finalAttempts(cell);
  if (!head || head.outcome === 'unverified') return [];
  const base = identical ? head : finalAttempts(cell, 'base')[0];
  // The crawl also takes in the base's links, and guesses from the names of changed files.
  if (crawled && !isLinked && isMissingPage(head)) {
    return base?.outcome === 'passed' ? [note('route_removed', `${cell.flow} is gone, and no page links to it.`)] : [];
  }
  const fresh = problemsOnlyIn(head, base).filter(({ kind }) => kind !== 'console');
  const [first, ...rest] =
    head.outcome === 'failed'
      ? failedFindings(cell, base, fresh, crawled)
      : [...fresh.map(problemFinding), ...passedFindings(cell, head, base, circumstances)];
  const causes = [...(first?.causes ?? []), ...(first?.blocking ? await serverCause(scratch, head) : [])];
  return first ? [{ ...first, causes: causes.length ? causes : undefined }, ...rest] : [];
}

/** What the cells say about the change. */
export async function findingsOfCells(cells: Cell[], circumstances: Circumstances): Promise<Finding[]> {
  const linked = new Set(cells.flatMap((cell) => finalAttempts(cell)[0]?.links ?? []));
  const findings: Finding[] = [];
  for (const cell of cells) {
    const own = await judge(cell, circumstances, cell.flow === cells[0]?.flow || linked.has(cell.flow));
    findings.push(...own.map((finding) => ({ ...finding, ...placeOf(cell) })));
  }
  // If no route loads on either side, a pass would vouch for nothing.
  const loadsNowhere = cells.every((cell) => finalAttempts(cell)[0]?.outcome === 'failed');
  return loadsNowhere
    ? findings.map((finding) => ({ ...finding, blocking: finding.blocking || finding.preexisting === true }))
    : findings;
}
