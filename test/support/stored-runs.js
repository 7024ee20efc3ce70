export const START = Date.parse('2026-01-01T00:00:00Z');

export const runId = (number) => `exec_${START + number}_abcdef`;

export function makeCapture(fields = {}) {
  return {
    side: 'head',
    round: 1,
    attempt: 1,
    outcome: 'passed',
    startedAt: START,
    durationMs: 1500,
    steps: [],
    assertions: [],
    console: [],
    requests: [],
    omitted: { console: 0, requests: 0 },
    findings: [],
    defects: [],
    artifacts: {},
    ...fields,
  };
}

export const makeCell = (flow, captures, viewport = 'default') => ({ key: flow, flow, viewport, captures });

export function makeRun(number, fields = {}) {
  return {
    formatVersion: 1,
    id: runId(number),
    kind: 'run',
    status: 'done',
    pid: process.pid,
    createdAt: new Date(START).toISOString(),
    completedAt: new Date(START + 9000).toISOString(),
    durationMs: 9000,
    task: 'login',
    url: 'http://localhost:3000',
    mode: 'strict',
    retryCount: 0,
    rounds: 1,
    cells: [makeCell('login', [makeCapture()])],
    findings: [],
    defects: [],
    warnings: [],
    verdict: 'passed',
    ...fields,
  };
}
