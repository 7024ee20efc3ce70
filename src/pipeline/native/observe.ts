import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Assertion, DEFAULT_ASSERTIONS } from '../../core/assertions.ts';
import type { Capture, Side, StepRecord } from '../../core/capture.ts';
import type { PageSnapshot, Rect } from '../../core/comparison.ts';
import type { WindowScreenshot } from '../../core/photograph.ts';
import type { PlannedFlow } from '../../core/plan.ts';
import { describeStepTarget, type Step } from '../../core/steps.ts';
import { clip, oneLine } from '../../core/text.ts';
import { writeWhole } from '../../host/files.ts';

/** A photograph, with where it is kept in the run. */
export interface StoredWindowScreenshot extends WindowScreenshot {
  side: Side;
  file: string;
  startedAt: number;
}

/** Keeps a photograph as the browser's screens are kept, so that it is compared, shown and judged as they are. */
export async function keepPhotograph(
  scratch: string,
  file: string,
  photograph: WindowScreenshot,
  movingParts: Rect[] = [],
): Promise<void> {
  const { png, title, others, width, height } = photograph;
  const controls = others.map((other) => `window "${other.title}"`);
  const elements = [
    { name: 'the window', box: { x: 0, y: 0, width, height } },
    ...others.flatMap(({ title, box }) => (box ? { name: `window "${title}"`, box } : [])),
    ...movingParts.map((box) => ({ name: 'a moving part', box })),
  ];
  const survey: PageSnapshot = { url: '', title, status: 0, text: [], controls, elements, masks: [] };
  await Promise.all([
    writeWhole(path.join(scratch, file), png),
    writeWhole(path.join(scratch, `${file}.json`), JSON.stringify(survey)),
  ]);
}

/** Opening `/` stands for starting the app. */
const needsNoInput = (step: Step): boolean =>
  step.action === 'screenshot' || (step.action === 'navigate' && ['', '/'].includes(describeStepTarget(step)));

/** What is wrong, empty if nothing is, and undefined where a picture and a title cannot tell. */
function assertionError(assertion: Assertion, { title, isBlank }: WindowScreenshot): string | undefined {
  if (assertion.type === 'page_loaded') return isBlank ? 'The window is blank.' : '';
  if (assertion.type !== 'title_contains') return undefined;
  const isThere = title.toLowerCase().includes(assertion.value.toLowerCase());
  return isThere ? '' : `The window's title is "${clip(oneLine(title), 120)}", without "${assertion.value}".`;
}

/** What a flow comes to when its app can only be looked at. */
export function observeWindow(
  flow: Pick<PlannedFlow, 'label' | 'steps' | 'assertions'>,
  screenshot: StoredWindowScreenshot,
): Capture {
  const { side, file, width, height, startedAt } = screenshot;
  const steps = flow.steps.map((step): StepRecord => {
    const outcome = needsNoInput(step)
      ? { status: 'passed' as const }
      : { status: 'skipped' as const, reason: 'not_testable' };
    return { action: step.action, target: describeStepTarget(step), at: startedAt, durationMs: 0, ...outcome };
  });
  const blocked = flow.steps.findIndex((step) => !needsNoInput(step) && !step.optional);
  // A flow that asserts nothing is given the defaults, of which a window can answer the first.
  const assertions = isDeepStrictEqual(flow.assertions, DEFAULT_ASSERTIONS)
    ? flow.assertions.slice(0, 1)
    : flow.assertions;
  // The assertions speak of the window after that step, which nobody saw.
  const judged =
    blocked < 0 ? assertions.map((one) => ({ type: one.type, error: assertionError(one, screenshot) })) : [];
  const failure = { code: 'assertion_failed', blocking: true, hint: 'Fix what the window shows.' } as const;
  const findings = judged.flatMap(({ type, error }) => (error ? { ...failure, assertion: type, summary: error } : []));
  const untested =
    blocked < 0
      ? judged.find(({ error }) => error === undefined)?.type
      : `step ${blocked + 1} (${steps[blocked]?.action})`;
  const message = `In ${flow.label}, ${untested} is not testable: a native window is only observed.`;
  const hint = 'Use "criteria", "title_contains" and "page_loaded", which need no input and no page.';
  return {
    side,
    round: 1,
    attempt: 1,
    size: { width, height },
    // In a browser a defect outranks a failure, because it broke the flow off. Here it only marks an assertion that
    // cannot be asked, and the answers to the others stand.
    outcome: findings.length > 0 ? 'failed' : untested ? 'unverified' : 'passed',
    startedAt,
    durationMs: Date.now() - startedAt,
    steps,
    assertions: judged.flatMap(({ type, error }) =>
      error === undefined ? [] : { type, passed: !error, durationMs: 0, details: {}, error: error || undefined },
    ),
    console: [],
    requests: [],
    omitted: { console: 0, requests: 0 },
    screens: [{ step: 0, file }],
    findings,
    defects: untested ? [{ code: 'not_testable', flow: flow.label, message, hint }] : [],
    artifacts: { screenshot: file },
  };
}
