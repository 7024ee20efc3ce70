import fs from 'node:fs/promises';
import { diffOperation } from '../../operations/diff.ts';
import type { Services } from '../../pipeline/services.ts';
import { filesOf } from '../../store/artifacts.ts';
import type { RunStore } from '../../store/runs.ts';
import { findRunFile, openRun } from './run-files.ts';

/** The run's page gives the verdict and the findings already, around the frame. */
const framedStyle = (theme = 'light dark') =>
  `<style>:root { color-scheme: ${theme} } body > header, #findings { display: none }</style>`;

/** The diff page, for a frame in the run's page. */
export async function framedDiffPage(
  store: RunStore,
  id: string,
  theme: 'light' | 'dark' | undefined,
  services: Services,
): Promise<string> {
  const { cells } = (await openRun(store, id)).run;
  const pictures = [
    ...cells.flatMap(({ comparison }) => comparison?.screens ?? []).flatMap(({ base, head }) => [base, head]),
    ...filesOf(cells.flatMap(({ captures }) => captures.map((one) => ({ ...one, steps: [], artifacts: {} })))),
  ];
  // The page embeds what the record names, which must not lie outside the run.
  for (const file of new Set(pictures)) if (file) await findRunFile(store, id, `${id}/${file}`);
  const { page } = await diffOperation.call({ id }, services);
  return (await fs.readFile(page, 'utf8')).replace('</head>', `${framedStyle(theme)}</head>`);
}
