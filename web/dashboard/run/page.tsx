import { isInFlight } from '../../../src/core/run.ts';
import type { RunDetail } from '../../../src/http/dashboard/run-detail.ts';
import { Link } from '../parts/controls.tsx';
import { Icon } from '../parts/icon.tsx';
import { Empty, PageHead, useTitle } from '../parts/layout.tsx';
import { Pill } from '../parts/pill.tsx';
import { Loaded, Prose } from '../parts/text.tsx';
import { Labels } from '../runs/row.tsx';
import { apiAddress } from '../state/api.ts';
import { useKeys } from '../state/keys.ts';
import { useResource } from '../state/resource.ts';
import { navigate, pageAddress } from '../state/route.ts';
import { type Access, Actions } from './actions.tsx';
import { Behaviours, Criteria } from './behaviours.tsx';
import { Captures } from './captures.tsx';
import { Errors, FailureEvidence, Notes } from './evidence.tsx';
import { Provenance, WhatWasTested } from './facts.tsx';
import { BuildLog } from './logs.tsx';
import { RunTimeline } from './timeline.tsx';
import { Trace } from './trace.tsx';
import { Verdict } from './verdict.tsx';

const PARTS = {
  behaviours: 'Behaviours',
  captured: 'Captured',
  timeline: 'Timeline',
  trace: 'Trace',
  'build-log': 'Build log',
};

function Contents() {
  return (
    <nav class="contents" aria-label="On this page">
      {Object.entries(PARTS).map(([id, name]) => (
        <a href={`#${id}`}>{name}</a>
      ))}
    </nav>
  );
}

function Detail({ detail, access }: { detail: RunDetail; access: Access }) {
  const { row } = detail;
  const hasPlayed = detail.behaviours.some(({ duration_ms }) => duration_ms !== undefined);
  useTitle(row.task);
  return (
    <>
      <div class="page-head">
        <div>
          <div class="title">
            <h1>{row.task}</h1>
            <Pill state={row.state} />
          </div>
          <Labels row={row} />
        </div>
        <Actions detail={detail} access={access} />
      </div>
      <Verdict detail={detail} />
      {hasPlayed && <Contents />}
      <div class="columns">
        <div>
          <Errors detail={detail} />
          <FailureEvidence detail={detail} />
          {!isInFlight(row) && <Behaviours detail={detail} />}
          <Criteria detail={detail} />
          <Notes detail={detail} />
        </div>
        <div>
          <WhatWasTested detail={detail} />
          <Provenance detail={detail} />
        </div>
      </div>
      {!isInFlight(row) && (
        <>
          <Captures detail={detail} />
          {hasPlayed && <RunTimeline id={row.run_id} />}
          {hasPlayed && <Trace detail={detail} />}
          <BuildLog detail={detail} />
        </>
      )}
    </>
  );
}

/** Going back keeps the list's filters. */
const leave = () => (history.state?.from === '/' ? history.back() : navigate(pageAddress('/')));

export function RunPage({ id, revision, access }: { id: string; revision: number; access: Access }) {
  const detail = useResource<RunDetail>(apiAddress(`/runs/${id}`), revision);
  useKeys({ Escape: access === 'link' ? undefined : leave });
  const { data, problem } = detail;
  return (
    <>
      {access !== 'link' && (
        <Link to="/" class="back">
          <Icon name="back" /> All runs
        </Link>
      )}
      {problem && !data ? (
        <>
          <PageHead title="This run cannot be shown" about={id} />
          <Empty icon="search" title={problem.message}>
            <p>
              <Prose text={problem.hint} />
            </p>
          </Empty>
        </>
      ) : (
        <Loaded from={detail}>{(loaded) => <Detail detail={loaded} access={access} />}</Loaded>
      )}
    </>
  );
}
