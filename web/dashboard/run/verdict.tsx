import { isInFlight } from '../../../src/core/run.ts';
import { plural } from '../../../src/core/text.ts';
import type { RunDetail } from '../../../src/http/dashboard/run-detail.ts';
import { words } from '../parts/format.ts';
import { Icon } from '../parts/icon.tsx';
import { toneOf } from '../parts/pill.tsx';

function sentenceOf({ row, run, behaviours }: RunDetail): string {
  if (isInFlight(row)) return `No verdict yet: ${row.stage}.`;
  if (row.state !== 'passed') return row.reason ?? 'Something that was asked for could not be checked.';
  if (run.kind === 'look') return 'The page was outlined. A look checks nothing.';
  const recorded = run.acceptedIn ? ` The changes are accepted in ${run.acceptedIn}: commit that file.` : '';
  return `Everything that was asked for was checked, and held: ${plural(behaviours.length, 'behaviour')}.${recorded}`;
}

export function Verdict({ detail }: { detail: RunDetail }) {
  const { row, failure_class } = detail;
  const tone = toneOf(row.state);
  return (
    <section id="verdict" class={`verdict ${tone}`} aria-label="Verdict" aria-live="polite">
      <Icon name={tone} />
      <div>
        <h2>{row.status === 'done' ? `Verdict: ${row.state}` : words(row.state)}</h2>
        <p>{sentenceOf(detail)}</p>
      </div>
      {failure_class && <span class="chip">failure class: {failure_class}</span>}
    </section>
  );
}
