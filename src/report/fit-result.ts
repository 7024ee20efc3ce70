import { LIMITS } from '../core/limits.ts';
import { clip } from '../core/text.ts';
import type { RunFailure, RunResult } from './run-result.ts';

const LONGEST_TEXT = 500;
const LISTED_FLOWS = 20;
const WHOLE_TEXT = /^(?:trace_path|show_command|console|network|dom)$/;

/** Each step gives up more: first the detail of later failures, then the failures themselves. */
const ALLOWANCES = [
  { detailed: 50, failures: 50, others: 20, text: LONGEST_TEXT },
  { detailed: 3, failures: 50, others: 5, text: LONGEST_TEXT },
  ...[30, 24, 18, 12, 8, 5].map((failures) => ({ detailed: 1, failures, others: 3, text: 300 })),
  { detailed: 1, failures: 2, others: 1, text: 200 },
  { detailed: 0, failures: 1, others: 1, text: 100 },
];

function brief({
  type,
  flow,
  viewport,
  step,
  assertion,
  selector,
  detail,
  fix_hint,
  findings,
}: RunFailure): RunFailure {
  return { type, flow, viewport, step, assertion, selector, detail, fix_hint, findings: findings?.slice(0, 1) };
}

/** The first `most` failures, counting each flow's first before any flow's second, in their own order. */
function leading(failures: RunFailure[], most: number): RunFailure[] {
  const opensFlow = (failure: RunFailure, index: number) => failure.flow !== failures[index - 1]?.flow || index === 0;
  const kept = new Set([...new Set([...failures.filter(opensFlow), ...failures])].slice(0, most));
  return failures.filter((failure) => kept.has(failure));
}

function within(result: RunResult, { detailed, failures, others, text }: (typeof ALLOWANCES)[number]): string {
  const unpassed = result.flows.filter(({ verdict }) => verdict !== 'passed');
  const listsAll = result.flows.length <= Math.min(LISTED_FLOWS, failures);
  const lists = {
    failures: leading(result.failures, failures).map((failure, index) => (index < detailed ? failure : brief(failure))),
    flows: listsAll ? result.flows : unpassed.slice(0, failures),
    defects: result.defects.slice(0, others),
    findings: result.findings?.slice(0, others),
    criteria: result.criteria?.slice(0, Math.max(others, failures)),
    healed: result.healed?.slice(0, Math.max(others, failures)),
    warnings: result.warnings?.slice(0, others),
    skipped_optional_steps: result.skipped_optional_steps?.slice(0, others),
  };
  const omitted = Object.entries(lists)
    .map(([name, kept]) => [name, (result[name as keyof typeof lists]?.length ?? 0) - (kept?.length ?? 0)])
    .filter(([, count]) => count);
  const fitted = { ...result, ...lists, omitted: omitted.length ? Object.fromEntries(omitted) : undefined };
  return JSON.stringify(fitted, (key, value) => {
    if (key === 'files' && Array.isArray(value)) return value.slice(0, others);
    return typeof value === 'string' && !WHOLE_TEXT.test(key) ? clip(value, text) : value;
  });
}

/** The result within the size limit. `omitted` says what was left out. */
export function fitResult(result: RunResult): RunResult {
  let json = '';
  for (const allowance of ALLOWANCES) {
    json = within(result, allowance);
    if (Buffer.byteLength(json) < LIMITS.resultBytes.value) break;
  }
  return JSON.parse(json);
}
