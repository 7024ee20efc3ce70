import { plural } from '../../../src/core/text.ts';
import type { SprintRow } from '../../../src/http/dashboard/sprints.ts';
import { Link } from '../parts/controls.tsx';
import { Empty, PageHead } from '../parts/layout.tsx';
import { Pill } from '../parts/pill.tsx';
import { Loaded, When } from '../parts/text.tsx';
import { apiAddress } from '../state/api.ts';
import { ROW_KEYS, useKeys } from '../state/keys.ts';
import { useResource, useTicks } from '../state/resource.ts';

/** A sprint moves on between its runs too, of which no event tells. */
export const SPRINT_POLL_MS = 3000;

export function SprintsPage({ revision }: { revision: number }) {
  const list = useResource<{ sprints: SprintRow[] }>(apiAddress('/sprints'), revision + useTicks(SPRINT_POLL_MS));
  useKeys(ROW_KEYS);
  return (
    <>
      <PageHead title="Sprints" about="Tasks that agents work on side by side, each checked before it is merged." />
      <Loaded from={list}>
        {({ sprints }) =>
          sprints.length === 0 ? (
            <Empty icon="sprints" title="No sprints yet">
              <p>
                <code>looksee sprint PLAN</code> gives each task of a plan its own lane. The lanes' screens and verdicts
                merge into one report here.
              </p>
            </Empty>
          ) : (
            <ol class="card list">
              {sprints.map(({ id, state, plan, branch, lanes, merged, created_at }) => (
                <li key={id}>
                  <Link to={`/sprints/${id}`} class="row">
                    <span class="labels">
                      <span class="id">{id}</span>
                    </span>
                    <Pill state={state} />
                    <span class="summary">
                      <strong>{plan}</strong> <span class="soft">{branch}</span>
                    </span>
                    <span class="meta">
                      {merged} of {plural(lanes, 'lane')} merged
                    </span>
                    <span class="meta when">
                      <When at={created_at} />
                    </span>
                  </Link>
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
    </>
  );
}
