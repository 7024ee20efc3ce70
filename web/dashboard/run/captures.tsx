import { useContext } from 'preact/hooks';
import type { FlowDetail, RunDetail } from '../../../src/http/dashboard/run-detail.ts';
import { cellName } from '../parts/format.ts';
import { Icon } from '../parts/icon.tsx';
import { Section } from '../parts/layout.tsx';
import { Picture } from '../parts/picture.tsx';
import { apiAddress } from '../state/api.ts';
import { Theme } from '../state/theme.ts';
import { worstFirst } from './behaviours.tsx';

const FILE_NAMES = { dom: 'DOM', video: 'Video', serverLog: 'Server log', trace: 'Trace' };

export const fileAddress = (id: string, name: string): string => apiAddress(`/runs/${id}/file`, { name });

function Screens({ id, behaviour: { flow, viewport, screens, files } }: { id: string; behaviour: FlowDetail }) {
  return screens.map(({ label, file }, index) => (
    <Picture address={fileAddress(id, file)} name={cellName(flow, viewport)} about={label}>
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

export function Captures({ detail: { row, behaviours, has_diff } }: { detail: RunDetail }) {
  const diff = apiAddress(`/runs/${row.run_id}/diff`, { theme: useContext(Theme) });
  const hasScreens = behaviours.some(({ screens }) => screens.length > 0);
  const aside = has_diff && (
    <a href={diff} target="_blank" rel="noreferrer">
      Open the diff in a tab <Icon name="outside" />
    </a>
  );
  return (
    <Section id="captured" title="Captured" aside={aside}>
      {has_diff && <iframe class="card frame" title="Base and head, compared" sandbox="allow-scripts" src={diff} />}
      {hasScreens ? (
        <div class="gallery">
          {worstFirst(behaviours).map((behaviour) => (
            <Screens id={row.run_id} behaviour={behaviour} />
          ))}
        </div>
      ) : (
        !has_diff && <p class="card nothing">No screen was captured.</p>
      )}
    </Section>
  );
}
