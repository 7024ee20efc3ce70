import type { RunRow } from '../../../src/http/dashboard/run-row.ts';
import { Link } from '../parts/controls.tsx';
import { duration } from '../parts/format.ts';
import { Pill } from '../parts/pill.tsx';
import { When } from '../parts/text.tsx';

export function Labels({ row: { run_id, kind, session, lane } }: { row: RunRow }) {
  return (
    <span class="labels">
      <span class="id">{run_id}</span>
      <span class="tag">{kind}</span>
      {session && <span class="tag session">{lane ? `${session} · ${lane}` : session}</span>}
    </span>
  );
}

function Row({ row }: { row: RunRow }) {
  const { run_id, state, task, reason, stage, backend, attempt, created_at, duration_ms } = row;
  return (
    <Link to={`/runs/${run_id}`} class="row">
      <Labels row={row} />
      <Pill state={state} />
      <span class="summary">
        <strong>{task}</strong> <span class="soft">{stage ?? reason}</span>
      </span>
      <span class="meta">
        {backend} · attempt {attempt}
      </span>
      <span class="meta when">
        {duration_ms !== undefined && `${duration(duration_ms)} · `}
        <When at={created_at} />
      </span>
    </Link>
  );
}

export function Rows({ rows, otherwise }: { rows: RunRow[]; otherwise: string }) {
  if (rows.length === 0) return <p class="card nothing">{otherwise}</p>;
  return (
    <ol class="card list">
      {rows.map((row) => (
        <li key={row.run_id}>
          <Row row={row} />
        </li>
      ))}
    </ol>
  );
}
