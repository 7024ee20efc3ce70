import type { Finding } from '../../../src/core/finding.ts';
import type { RunDetail } from '../../../src/http/dashboard/run-detail.ts';
import { findingPlace } from '../../../src/report/finding-text.ts';
import { Facts, Section } from '../parts/layout.tsx';
import { Pill } from '../parts/pill.tsx';
import { Prose } from '../parts/text.tsx';

const mono = (text: string | undefined) => text && <span class="mono">{text}</span>;

/** A fault in a shared header is told once, with all its places. */
function grouped(findings: Finding[]): { finding: Finding; places: string }[] {
  const groups = new Map<string, Finding[]>();
  for (const finding of findings) {
    const key = JSON.stringify([finding.code, finding.summary, finding.causes?.map(({ summary }) => summary)]);
    groups.set(key, [...(groups.get(key) ?? []), finding]);
  }
  return [...groups.values()].map((same) => ({
    finding: same[0] as Finding,
    places: same.map(findingPlace).filter(Boolean).join(' · '),
  }));
}

function Heading({ code, place }: { code: string; place?: string }) {
  return (
    <p class="labels">
      <span class="tag mono">{code}</span> <span class="meta">{place}</span>
    </p>
  );
}

function Failure({ finding, places }: { finding: Finding; places: string }) {
  const {
    code,
    summary,
    hint,
    causes = [],
    suggestions = [],
    selector,
    sourceUrl,
    domSnippet,
    pageState,
    files,
  } = finding;
  return (
    <li class="finding">
      <Heading code={code} place={places} />
      <p class="statement">{summary}</p>
      <Facts
        facts={[
          ...causes.flatMap(({ summary: cause, suggestion }): [string, string | undefined][] => [
            ['Cause', cause],
            ['Remedy', suggestion],
          ]),
          ['Selector', mono(selector)],
          ['Nearest', mono(suggestions.map((one) => one.selector).join('\n'))],
          ['Source', mono(sourceUrl)],
          ['Element', mono(domSnippet)],
          ['Page', mono(pageState?.url)],
          ['Files', mono(files?.join('\n'))],
          ['Hint', causes.length === 0 && hint && <Prose text={hint} />],
        ]}
      />
    </li>
  );
}

export function FailureEvidence({ detail: { run } }: { detail: RunDetail }) {
  const failures = grouped(run.findings.filter(({ blocking }) => blocking));
  if (failures.length === 0) return null;
  return (
    <Section id="evidence" title="Failure evidence" count={failures.length}>
      <ul class="card list">
        {failures.map((failure) => (
          <Failure {...failure} />
        ))}
        {run.aiSummary && (
          <li class="finding">
            <Heading code="ai_summary" place={`${run.aiSummary.model}'s guess`} />
            <Facts
              facts={[
                ['Cause', run.aiSummary.likely_root_cause],
                ['Remedy', run.aiSummary.suggested_fix],
              ]}
            />
          </li>
        )}
      </ul>
    </Section>
  );
}

export function Errors({ detail: { run } }: { detail: RunDetail }) {
  const errors = run.defects;
  if (errors.length === 0) return null;
  return (
    <Section id="errors" title="Error">
      <ul class="card list">
        {errors.map(({ code, message, hint, flow }) => (
          <li class="finding">
            <Heading code={code} place={flow} />
            <p class="statement">{message}</p>
            <p class="soft">
              <Prose text={hint} />
            </p>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Notes({ detail: { run } }: { detail: RunDetail }) {
  const notes = grouped(run.findings.filter(({ blocking }) => !blocking));
  const { warnings } = run;
  if (notes.length + warnings.length === 0) return null;
  return (
    <Section id="notes" title="Also noticed" count={notes.length + warnings.length}>
      <ul class="card list">
        {notes.map(({ finding: { code, summary, accepted }, places }) => (
          <li class="item">
            <div class="finding">
              <Heading code={code} place={places} />
              <p>{summary}</p>
            </div>
            {accepted && <Pill state="accepted" />}
          </li>
        ))}
        {warnings.map((text) => (
          <li class="finding">
            <Heading code="warning" />
            <p>
              <Prose text={text} />
            </p>
          </li>
        ))}
      </ul>
    </Section>
  );
}
