import { z } from 'zod';
import { SavedPage } from '../browser/inspect/saved-page.ts';
import { loadProject } from '../config/load-project.ts';
import { chooseBrowser } from '../config/make-plan.ts';
import { locateProject } from '../config/project.ts';
import { resolveAlias } from '../config/resolve-flow.ts';
import type { Config } from '../core/config.ts';
import { DefectError } from '../core/defect.ts';
import { DEFAULTS } from '../core/limits.ts';
import { configOption, option } from '../core/options.ts';
import { leadingCapture } from '../core/run.ts';
import { nonEmpty } from '../core/target.ts';
import { clip, oneLine } from '../core/text.ts';
import { readText } from '../host/files.ts';
import type { Services } from '../pipeline/services.ts';
import { findRun } from '../report/find-run.ts';
import { verfixArtifactPaths } from '../report/verfix-record.ts';
import { defineOperation } from './operation.ts';

const PROBED_MATCHES = 5;
const SHOWN_MATCHES = 20;
const runId = nonEmpty.optional().describe('The run; the newest by default.');

async function withSavedPage<Value>(
  services: Services,
  { id, config: configFile }: { id?: string; config?: string },
  config: Config,
  use: (page: SavedPage, found: { snapshot: string; execution_id: string }) => Promise<Value>,
): Promise<Value> {
  const { run, runsRoot } = await findRun(await locateProject(services.cwd, configFile), id);
  const snapshot = verfixArtifactPaths(run, runsRoot).dom_snapshot;
  const html = snapshot && (await readText(snapshot));
  if (!snapshot || html === undefined) {
    throw new DefectError('artifact_not_found', `${run.id} stored no page.`, 'Run the check again.');
  }
  await using lease = await services.browsers.lease({ ...chooseBrowser(config), headless: true }, services);
  await using page = await SavedPage.open(lease, html, leadingCapture(run)?.size ?? DEFAULTS.viewport);
  return await use(page, { snapshot, execution_id: run.id });
}

export const probeOperation = defineOperation({
  name: 'probe',
  description: 'Try selectors and texts on the page that a run stored, without running it again.',
  input: z.strictObject({
    id: runId,
    config: configOption,
    selector: option(z.array(nonEmpty), 'Selectors or aliases to try.', { short: 's', value: '<selectors...>' }),
    text: option(z.array(nonEmpty), 'Texts to look for.', { short: 't', value: '<texts...>' }),
  }),
  async handler({ selector = [], text = [], ...input }, services) {
    if (selector.length + text.length === 0) {
      throw new DefectError('missing_query', 'There is nothing to look for.', 'Pass --selector or --text.');
    }
    const { config } = await loadProject(services, input.config, { optional: true });
    const asked = [
      ...selector.map((query) => ({ kind: 'selector', query, sought: { selector: resolveAlias(config, query) } })),
      ...text.map((query) => ({ kind: 'text', query, sought: { text: query } })),
    ];
    return withSavedPage(services, input, config, async (page, found) => {
      const queries = [];
      for (const { kind, query, sought } of asked) {
        const { count, matches } = await page.find(sought, PROBED_MATCHES);
        const resolved_selector = 'selector' in sought && sought.selector !== query ? sought.selector : undefined;
        const shown = matches.map(({ excerpt, visible }) => ({ excerpt: clip(oneLine(excerpt), 200), visible }));
        queries.push({ kind, query, resolved_selector, count, matches: shown });
      }
      const exit_code = queries.some(({ count }) => count === 0) ? 1 : 0;
      return { ...found, snapshot_semantics: 'end_of_run', queries, exit_code };
    });
  },
  command: {
    args: '[id]',
    lines: ({ queries }, { dim, green, red }) =>
      queries.flatMap(({ query, count, matches }) => [
        `${count ? green('✓') : red('✗')} ${oneLine(query)} ${dim(`${count} found`)}`,
        ...matches.map(({ excerpt, visible }) => `  ${excerpt}${visible ? '' : dim(' (not visible)')}`),
      ]),
  },
});

export const domOperation = defineOperation({
  name: 'show',
  description: 'List the elements of the page that a run stored.',
  input: z.strictObject({
    id: runId,
    selector: nonEmpty.default('body').describe('Which elements.'),
    filter: z.string().default('').describe('Only elements that hold this text, in any case.'),
  }),
  handler: ({ id, selector, filter }, services) =>
    withSavedPage(services, { id }, {}, async (page, found) => {
      const { count, matches } = await page.find({ selector }, filter ? 2000 : SHOWN_MATCHES);
      const kept = matches
        .map(({ tag, attributes, text }) => ({ tag, attributes, text }))
        .filter((match) => JSON.stringify(match).toLowerCase().includes(filter.toLowerCase()));
      const dom_matches = kept.slice(0, SHOWN_MATCHES).map(({ tag, attributes, text }) => ({
        tag,
        attributes: Object.fromEntries(Object.entries(attributes).map(([name, value]) => [name, clip(value, 200)])),
        text: clip(text, kept.length === 1 ? 2000 : 200),
      }));
      return { ...found, dom_query: selector, count: filter ? kept.length : count, dom_matches };
    }),
});
