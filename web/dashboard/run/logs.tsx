import { useState } from 'preact/hooks';
import { plainText } from '../../../src/core/text.ts';
import type { RunDetail } from '../../../src/http/dashboard/run-detail.ts';
import { Segments } from '../parts/controls.tsx';
import { words } from '../parts/format.ts';
import { Scroller, Section } from '../parts/layout.tsx';
import { Loaded } from '../parts/text.tsx';
import { useResource } from '../state/resource.ts';
import { fileAddress } from './captures.tsx';

function Log({ address }: { address: string }) {
  return (
    <Loaded from={useResource<string>(address)}>
      {(text) => (
        <Scroller label="The log's text">
          <pre>{plainText(text) || 'Nothing was printed.'}</pre>
        </Scroller>
      )}
    </Loaded>
  );
}

export function BuildLog({ detail: { row, run } }: { detail: RunDetail }) {
  const built = (run.targets ?? []).filter(({ buildLog }) => buildLog);
  const first = built.findLast(({ failure }) => failure) ?? built.find(({ side }) => side === 'head') ?? built[0];
  const [side, setSide] = useState<string | undefined>(first?.side);
  const target = built.find((one) => one.side === side);
  const aside = built.length > 1 && (
    <Segments label="Side" value={side} options={built.map((one) => [one.side, words(one.side)])} onChoose={setSide} />
  );
  return (
    <Section id="build-log" title="Build log" aside={aside}>
      {target?.failure && (
        <p class="notice bad">
          The {target.failure.stage} step failed: <code>{target.failure.command}</code>
        </p>
      )}
      {target ? (
        <Log address={fileAddress(row.run_id, `${row.run_id}/${target.buildLog}`)} />
      ) : (
        <p class="card nothing">This run has no build log.</p>
      )}
    </Section>
  );
}
