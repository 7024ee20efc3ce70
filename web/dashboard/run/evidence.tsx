import type { RunDetail } from '../../../src/http/dashboard/run-detail.ts';
import { findingPlace, firstEntries } from '../../../src/report/finding-text.ts';
import { type GroupedFinding, groupedFindings, groupLine } from '../../../src/report/grouped-findings.ts';
import { Facts, Section } from '../parts/layout.tsx';
import { Pill } from '../parts/pill.tsx';
import { Prose } from '../parts/text.tsx';
import { fileAddress } from './captures.tsx';

const MOST_PLACES = 6;

const mono = (text: string | undefined) => text && <span class="mono">{text}</span>;

/** A fault in a shared header is told once, with all its places. */
function grouped(findings: GroupedFinding[]): { finding: GroupedFinding; places: string }[] {
  const groups = new Map<string, GroupedFinding[]>();
  for (const finding of findings) {
    const key = JSON.stringify([
      finding.code,
      finding.summary,
      finding.group,
      finding.causes?.map(({ summary }) => summary),
    ]);
    groups.set(key, [...(groups.get(key) ?? []), finding]);
  }
  return [...groups.values()].map((same) => ({
    finding: same[0] as GroupedFinding,
    places: firstEntries(
      same
        .flatMap((one) => [one, ...(one.alsoIn ?? [])])
        .map(findingPlace)
        .filter(Boolean),
      MOST_PLACES,
    ).join(' · '),
  }));
}

function Heading({ code, place }: { code: string; place?: string }) {
  return (
    <p class="labels">
      <span class="tag mono">{code}</span> <span class="meta">{place}</span>
    </p>
  );
}

/** The edit behind a change, and links to its best pictures. */
function Origin({ id, finding: { group } }: { id: string; finding: GroupedFinding }) {
  if (!group) return null;
  const { picture } = group;
  const link = (side: 'base' | 'head', name: string) =>
    picture?.[side] && (
      <a href={fileAddress(id, `${id}/${picture[side]}`)} target="_blank" rel="noreferrer">
        {[name, picture.state].filter(Boolean).join(' ')}
      </a>
    );
  return (
    <p class="meta">
      {groupLine(group)} {link('base', 'Before')} {picture && '·'} {link('head', 'After')}
    </p>
  );
}

function Failure({ id, finding, places }: { id: string; finding: GroupedFinding; places: string }) {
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
      <Origin id={id} finding={finding} />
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
  const failures = grouped(groupedFindings(run).filter(({ blocking }) => blocking));
  if (failures.length === 0) return null;
  return (
    <Section id="evidence" title="Failure evidence" count={failures.length}>
      <ul class="card list">
        {failures.map((failure) => (
          <Failure id={run.id} {...failure} />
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
  const notes = grouped(groupedFindings(run).filter(({ blocking }) => !blocking));
  const { warnings } = run;
  if (notes.length + warnings.length === 0) return null;
  return (
    <Section id="notes" title="Also noticed" count={notes.length + warnings.length}>
      <ul class="card list">
        {notes.map(({ finding, places }) => (
          <li class="item">
            <div class="finding">
              <Heading code={finding.code} place={places} />
              <p>{finding.summary}</p>
              <Origin id={run.id} finding={finding} />
            </div>
            {finding.accepted && <Pill state="accepted" />}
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
