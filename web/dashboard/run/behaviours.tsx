import { criterionOutcome } from '../../../src/core/outcome.ts';
import { SKIPPED_FLOW } from '../../../src/core/run.ts';
import { plural } from '../../../src/core/text.ts';
import type { FlowDetail, RunDetail } from '../../../src/http/dashboard/run-detail.ts';
import { cellName, duration } from '../parts/format.ts';
import { Icon } from '../parts/icon.tsx';
import { Section, Table } from '../parts/layout.tsx';
import { Pill } from '../parts/pill.tsx';

const WORST_FIRST = ['failed', 'flaky', 'unverified', 'passed'];

export const worstFirst = (behaviours: FlowDetail[]): FlowDetail[] =>
  behaviours.toSorted((one, other) => WORST_FIRST.indexOf(one.verdict) - WORST_FIRST.indexOf(other.verdict));

function Checks({ checks }: Pick<FlowDetail, 'checks'>) {
  if (checks.length === 0) return <span class="soft">None was reached</span>;
  return (
    <ul class="checks">
      {checks.map(({ passed, text }) => (
        <li class={passed ? 'good' : 'bad'}>
          <Icon name={passed ? 'good' : 'bad'} />
          <span class="unseen">{passed ? 'held:' : 'failed:'}</span>
          <span class="mono">{text}</span>
        </li>
      ))}
    </ul>
  );
}

export function Behaviours({ detail: { behaviours } }: { detail: RunDetail }) {
  return (
    <Section id="behaviours" title="Behaviours tested" count={behaviours.length}>
      {behaviours.length === 0 ? (
        <p class="card nothing">The run ended before it had played a flow.</p>
      ) : (
        <Table label="Table of behaviours" columns={['Behaviour', 'Result', 'Assertions']}>
          {worstFirst(behaviours).map(({ flow, viewport, verdict, steps, checks, duration_ms, unaffected }) => (
            <tr>
              <th scope="row">
                {cellName(flow, viewport)}
                {duration_ms !== undefined && (
                  <p class="meta">
                    {plural(steps, 'step')} · {unaffected ? SKIPPED_FLOW : duration(duration_ms)}
                  </p>
                )}
              </th>
              <td>
                <Pill state={verdict} />
              </td>
              <td>
                <Checks checks={checks} />
              </td>
            </tr>
          ))}
        </Table>
      )}
    </Section>
  );
}

const JUDGEMENTS = { pass: 'Met', fail: 'Not met', not_testable: 'Not testable', unjudged: 'Not judged' };

export function Criteria({ detail: { criteria } }: { detail: RunDetail }) {
  return (
    <Section id="criteria" title="Criteria" count={criteria.length}>
      {criteria.length === 0 ? (
        <p class="card nothing">
          None was given. With <code>--criteria</code>, a model also judges the screens by what you state.
        </p>
      ) : (
        <ul class="card list">
          {criteria.map((judgement) => {
            const { criterion, flow, viewport, verdict, confidence, reasoning, feedback, by } = judgement;
            const isUnsure = (verdict === 'pass' || verdict === 'fail') && criterionOutcome(judgement) === 'unverified';
            const sureness = by
              ? "the caller's own word, with no independent check"
              : confidence !== undefined && `${Math.round(confidence * 100)}% sure`;
            return (
              <li class="item">
                <div>
                  <strong>{criterion}</strong>
                  <p>{[reasoning, feedback].filter(Boolean).join(' ')}</p>
                  <p class="meta">
                    {[flow ? cellName(flow, viewport) : 'The whole run', sureness].filter(Boolean).join(' · ')}
                  </p>
                </div>
                {isUnsure ? (
                  <Pill state="unverified" label="Needs review" />
                ) : (
                  <Pill state={verdict} label={JUDGEMENTS[verdict]} />
                )}
              </li>
            );
          })}
        </ul>
      )}
    </Section>
  );
}
