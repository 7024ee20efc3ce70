import type { FlowDetail, RunDetail } from '../../../src/http/dashboard/run-detail.ts';
import { cellName } from '../parts/format.ts';
import { Section } from '../parts/layout.tsx';
import { Picture } from '../parts/picture.tsx';
import { apiAddress } from '../state/api.ts';
import { worstFirst } from './behaviours.tsx';

const FILE_NAMES = { dom: 'DOM', video: 'Video', serverLog: 'Server log', trace: 'Trace' };

export const fileAddress = (id: string, name: string): string => apiAddress(`/runs/${id}/file`, { name });

function Screens({
  id,
  behaviour: { flow, viewport, screens, files, unaffected },
}: {
  id: string;
  behaviour: FlowDetail;
}) {
  return screens.map(({ label, file }, index) => (
    <Picture
      address={fileAddress(id, file)}
      name={cellName(flow, viewport)}
      about={unaffected ? `${label}, on the base` : label}
    >
      {index === screens.length - 1 &&
        files
          .filter(({ side }) => side === 'head')
          .map(({ kind, file: name }) => (
            <a
              href={fileAddress(id, name)}
              target="_blank"
              rel="noreferrer"
              download={kind === 'trace' ? `${flow}.zip` : undefined}
            >
              {FILE_NAMES[kind]}
            </a>
          ))}
    </Picture>
  ));
}

export function Captures({ detail: { row, behaviours } }: { detail: RunDetail }) {
  return (
    <Section id="captured" title="Captured">
      {behaviours.some(({ screens }) => screens.length > 0) ? (
        <div class="gallery">
          {worstFirst(behaviours).map((behaviour) => (
            <Screens id={row.run_id} behaviour={behaviour} />
          ))}
        </div>
      ) : (
        <p class="card nothing">No screen was captured.</p>
      )}
    </Section>
  );
}
