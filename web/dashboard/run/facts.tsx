import type { TargetRecord } from '../../../src/core/change.ts';
import { plural } from '../../../src/core/text.ts';
import type { RunDetail } from '../../../src/http/dashboard/run-detail.ts';
import { duration, moment, number } from '../parts/format.ts';
import { Facts, Section } from '../parts/layout.tsx';

const DECIDERS = {
  flag: 'for this run',
  criteria: 'by its criteria',
  project: 'by the project',
  user: 'in Settings',
  default: 'by default',
};

const nameOf = (target: TargetRecord | undefined) => target?.revision?.label ?? target?.url;
const hash = (text: string | undefined) => text && <span class="mono">{text.slice(0, 12)}</span>;
const sideOf = ({ run }: RunDetail, side: string) => run.targets?.find((target) => target.side === side);

const MOST_FILES = 8;
const someOf = (files: string[] = []) =>
  [...files.slice(0, MOST_FILES), ...(files.length > MOST_FILES ? [`and ${files.length - MOST_FILES} more`] : [])].join(
    '\n',
  );

function linesRun({ lines }: RunDetail): string | undefined {
  const total = lines ? lines.executed + lines.unexercised + lines.unmeasured : 0;
  if (!lines || total === 0) return undefined;
  return `${lines.executed} of ${total} ran${lines.unmeasured ? `, ${lines.unmeasured} not measured` : ''}`;
}

export function WhatWasTested({ detail }: { detail: RunDetail }) {
  const { run, url, row } = detail;
  const [head, base] = [sideOf(detail, 'head'), sideOf(detail, 'base')];
  return (
    <Section id="tested" title="What was tested">
      <div class="card padded">
        <Facts
          facts={[
            ['Task', row.task],
            ['Asked for', run.intent?.asked.join('\n')],
            ['Head', nameOf(head)],
            ['Base', nameOf(base)],
            ['Address', !head && url],
            ['Flows', [run.request?.flow ?? []].flat().join(', ')],
            ['Changed lines', linesRun(detail)],
            ['Not seen', someOf(detail.unseen_files)],
            ['No part of the app', someOf(detail.outside_files)],
            ['Mode', run.mode],
            ['Rounds', run.rounds > 1 && run.rounds],
            ['Visual', run.visual && `${run.visual.enabled ? 'On' : 'Off'} ${DECIDERS[run.visual.decidedBy]}`],
          ]}
        />
      </div>
    </Section>
  );
}

export function Provenance({ detail }: { detail: RunDetail }) {
  const { run, row } = detail;
  const [head, base, usage] = [sideOf(detail, 'head'), sideOf(detail, 'base'), run.modelUsage];
  return (
    <Section id="provenance" title="Provenance">
      <div class="card padded">
        <Facts
          facts={[
            ['Session', row.session],
            ['Lane', row.lane],
            ['Backend', row.backend],
            ['Worker', run.origin?.worker],
            ['Attempt', row.attempt],
            ['Created', moment(row.created_at)],
            ['Deadline', row.deadline && moment(row.deadline)],
            ['Took', row.duration_ms !== undefined && duration(row.duration_ms)],
            ['Commit', hash(head?.revision?.commit)],
            ['Tree', hash(head?.revision?.tree ?? run.tree)],
            ['Base commit', hash(base?.revision?.commit)],
            ['Base played', base?.cached && 'In an earlier run'],
            ['Served by', head?.runbook && <span class="mono">{head.runbook.serve.cmd}</span>],
            [
              'Model',
              usage &&
                `${usage.model}, ${plural(usage.calls, 'call')}, ${number(usage.input_tokens + usage.output_tokens)} tokens`,
            ],
          ]}
        />
      </div>
    </Section>
  );
}
