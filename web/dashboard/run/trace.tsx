import { useState } from 'preact/hooks';
import type { RunDetail } from '../../../src/http/dashboard/run-detail.ts';
import { Select } from '../parts/controls.tsx';
import { cellName } from '../parts/format.ts';
import { Icon } from '../parts/icon.tsx';
import { Section } from '../parts/layout.tsx';
import { Loaded } from '../parts/text.tsx';
import { apiAddress } from '../state/api.ts';
import { useResource } from '../state/resource.ts';
import { worstFirst } from './behaviours.tsx';
import { fileAddress } from './captures.tsx';

function Viewer({ id, name }: { id: string; name: string }) {
  const viewer = useResource<{ url: string }>(apiAddress(`/runs/${id}/trace`, { name }));
  return (
    <Loaded from={viewer}>
      {({ url }) => (
        <>
          {/* Its origin is another port's, so `allow-same-origin` gives it nothing of the dashboard's. */}
          <iframe
            key={url}
            class="card frame"
            title="Playwright's trace viewer"
            sandbox="allow-scripts allow-same-origin"
            src={url}
          />
          <p>
            <a href={url} target="_blank" rel="noreferrer">
              Open the viewer in a tab <Icon name="outside" />
            </a>
          </p>
        </>
      )}
    </Loaded>
  );
}

export function Trace({ detail: { row, behaviours } }: { detail: RunDetail }) {
  const traces = worstFirst(behaviours).flatMap(({ flow, viewport, files }) =>
    files
      .filter(({ kind }) => kind === 'trace')
      .map(({ file, side }): [string, string] => [file, cellName(flow, viewport) + (side === 'base' ? ' (base)' : '')]),
  );
  const [name, setName] = useState(traces[0]?.[0]);
  const [isOpen, setOpen] = useState(false);
  if (!name) {
    return (
      <Section id="trace" title="Trace">
        <p class="card nothing">This run has no trace.</p>
      </Section>
    );
  }
  return (
    <Section id="trace" title="Trace">
      <div class="filters">
        <Select label="Trace of" value={name} options={traces} onChoose={setName} />
        <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? 'Close the trace viewer' : 'Open the trace viewer'}
        </button>
        <a class="button" href={fileAddress(row.run_id, name)} download={`${row.run_id}_trace.zip`}>
          Download
        </a>
      </div>
      {isOpen && <Viewer id={row.run_id} name={name} />}
    </Section>
  );
}
