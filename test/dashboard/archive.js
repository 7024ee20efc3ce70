import path from 'node:path';
import { writeFiles } from '../support/project.js';
import { makeCapture, makeCell, makeRun, runId, START } from '../support/stored-runs.js';

export const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkqP9fDwADhAH/R4OXWQAAAABJRU5ErkJggg==',
  'base64',
);

export const note = (code, summary, more) => ({ code, blocking: false, summary, hint: 'Look at it.', ...more });

export function storeRuns(root, runs) {
  writeFiles(path.join(root, '.looksee/runs'), Object.fromEntries(runs.map((run) => [`${run.id}/run.json`, run])));
}

function sprintFiles() {
  const lane = (id, status, check) => ({
    id,
    prompt: `Work on the ${id}`,
    criteria: [],
    requires: [],
    attempts: [{ number: 1 }],
    status,
    check,
  });
  const lanes = [
    lane('header', 'integrated', {
      verdict: 'passed',
      findings: [],
      behaviors: [{ kind: 'flow', behavior: 'home', verdict: 'passed' }],
      screens: [{ flow: 'home', viewport: 'default', head: 'home.png', changed: true }],
    }),
    lane('footer', 'advanced', {
      verdict: 'unverified',
      findings: [note('criteria_unjudged', 'No model judged the footer.')],
      behaviors: [{ kind: 'criterion', behavior: 'The footer has a link', verdict: 'unverified' }],
      screens: [],
    }),
  ];
  const about = {
    plan: 'plan.json',
    branch: 'looksee/spring',
    base: '1a2b3c4d',
    createdAt: new Date(START).toISOString(),
  };
  return {
    '.looksee/sprints/spring/sprint.json': { formatVersion: 1, id: 'spring', status: 'done', ...about, lanes },
    '.looksee/sprints/spring/home.png': PIXEL,
  };
}

/** Stores runs of every sort: 2 in flight and 65 that have ended, of which 2 are unverified. And a sprint. */
export function fillArchive(root) {
  const origin = { session: 'checkout-agent', attempt: 2, backend: 'embedded' };
  const inFlight = {
    verdict: 'unverified',
    createdAt: new Date().toISOString(),
    completedAt: undefined,
    cells: [],
    origin,
  };
  const noise = [note('preexisting_error', 'The base logs this error too.', { flow: 'home' })];
  const flaky = [makeCapture({ outcome: 'failed' }), makeCapture({ round: 2 })];
  storeRuns(root, [
    ...Array.from({ length: 60 }, (_, index) => makeRun(10 + index, { findings: index < 2 ? noise : [] })),
    makeRun(70, { verdict: 'failed', rounds: 2, cells: [makeCell('checkout', flaky)] }),
    makeRun(71, {
      task: 'Show the banner',
      verdict: 'unverified',
      findings: [note('needs_human_review', 'The banner may be too faint.', { flow: 'login' })],
      judgements: [{ criterion: 'The banner stands out', verdict: 'pass', confidence: 0.4, reasoning: 'It is pale.' }],
    }),
    makeRun(73, { task: '<img src=x onerror=alert(1)>' }),
    makeRun(74, { ...inFlight, status: 'running', task: 'Waits longest' }),
    makeRun(75, { ...inFlight, status: 'queued', task: 'Came later' }),
  ]);
  writeFiles(root, {
    [`.looksee/runs/${runId(1)}.json`]: { executionId: runId(1), task: 'Stored by Verfix', passed: true },
    [`.looksee/runs/${runId(1)}.png`]: PIXEL,
    [`.looksee/runs/${runId(72)}/run.json`]: '{"formatVersion": 1, "id',
    ...sprintFiles(),
  });
}
