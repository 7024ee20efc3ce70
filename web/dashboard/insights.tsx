import { plural } from '../../src/core/text.ts';
import type { Insight, InsightList } from '../../src/http/dashboard/insights.ts';
import { Link, Segments } from './parts/controls.tsx';
import { number } from './parts/format.ts';
import { PageHead, Section } from './parts/layout.tsx';
import { Pill } from './parts/pill.tsx';
import { Loaded, Prose, Trouble, When } from './parts/text.tsx';
import { apiAddress, post } from './state/api.ts';
import { useAction, useResource } from './state/resource.ts';
import { param, setParams } from './state/route.ts';

const GROUPS = [
  [
    'review',
    'Needs a person',
    'Nothing waits for you. What a model cannot settle, or Looksee cannot test, shows here.',
  ],
  ['flaky', 'Flaky flows', 'No flow is known to both pass and fail on the same files.'],
  ['finding', 'Findings', 'Nothing to triage. What a run notices without failing shows here.'],
] as const;
const MOST_FLOWS = 5;

function Item({ insight, decide }: { insight: Insight; decide(decision?: string): void }) {
  const { group, code, flows, summary, hint, count, source, at, status } = insight;
  const others = flows.length > MOST_FLOWS ? ` and ${flows.length - MOST_FLOWS} more` : '';
  return (
    <li class="item">
      <div class="finding">
        <p class="labels">
          <span class="tag mono">{code}</span>
          <strong>{flows.slice(0, MOST_FLOWS).join(', ') + others}</strong>
        </p>
        <p>{summary}</p>
        <p class="soft">
          <Prose text={hint} />
        </p>
        <p class="meta">
          Seen {count > 1 && `${count} times, most recently `}
          <When at={at} /> in <Link to={`/${source.kind}s/${source.id}`}>{source.id}</Link>
        </p>
      </div>
      <div class="buttons">
        {status === 'open' ? (
          <>
            <button type="button" title="Hide it for good" onClick={() => decide('dismissed')}>
              Dismiss
            </button>
            <button type="button" title="Hide it until a later run sees it again" onClick={() => decide('resolved')}>
              {group === 'review' ? 'Mark reviewed' : 'Resolve'}
            </button>
          </>
        ) : (
          <>
            <Pill state={status} />
            <button type="button" onClick={() => decide()}>
              Reopen
            </button>
          </>
        )}
      </div>
    </li>
  );
}

export function InsightsPage({ revision }: { revision: number }) {
  const list = useResource<InsightList>(apiAddress('/insights'), revision);
  const { act, problem } = useAction();
  const showsTriaged = param('show') === 'triaged';
  const decide = (key: string) => (decision?: string) =>
    act(key, () => post('/insights', { key, decision }).then(list.reload));
  return (
    <>
      <PageHead title="Insights" about="What failed no run, and is still worth a look.">
        <Segments
          label="Show"
          value={param('show')}
          options={[
            ['', 'Open'],
            ['triaged', 'Triaged'],
          ]}
          onChoose={(show) => setParams({ show })}
        />
      </PageHead>
      <Trouble problem={problem} />
      <Loaded from={list}>
        {({ insights, runs, total }) => (
          <>
            {GROUPS.map(([group, title, otherwise]) => {
              const shown = insights.filter((one) => one.group === group && (one.status !== 'open') === showsTriaged);
              return (
                <Section id={group} title={title} count={shown.length}>
                  {shown.length === 0 ? (
                    <p class="card nothing">{showsTriaged ? 'None has been triaged.' : otherwise}</p>
                  ) : (
                    <ul class="card list">
                      {shown.map((insight) => (
                        <Item key={insight.key} insight={insight} decide={decide(insight.key)} />
                      ))}
                    </ul>
                  )}
                </Section>
              );
            })}
            <p class="meta">
              From the latest {plural(runs, 'finished run')}, and the sprints.
              {total > insights.length && ` ${number(total - insights.length)} older insights are not shown.`}
            </p>
          </>
        )}
      </Loaded>
    </>
  );
}
