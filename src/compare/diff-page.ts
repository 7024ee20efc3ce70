import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import type { ChangeGroup } from '../core/change-group.ts';
import type { ScreenComparison } from '../core/comparison.ts';
import type { Run } from '../core/run.ts';
import { packagePath } from '../host/installation.ts';

export interface DiffCell {
  flow: string;
  viewport: string;
  screens: (ScreenComparison & { label: string; readings: string[]; pushes: string[] })[];
}

/** One HTML file that opens offline. What came from the app is data in it, and its one script is pinned by hash. */
export async function renderDiffPage(
  run: Run,
  cells: DiffCell[],
  changes: (ChangeGroup & { line: string })[],
  folder: string,
): Promise<string> {
  const read = (name: string) => fs.readFile(packagePath('web/diff', name), 'utf8');
  const [markup, style, script] = await Promise.all([read('page.html'), read('page.css'), read('page.js')]);

  // Most screens are the same on both sides, and often from step to step, so each picture goes in once.
  const pictures = new Map<string, number>();
  const embed = async (file: string | undefined) => {
    if (!file) return undefined;
    const data = await fs.readFile(path.join(folder, file), 'base64');
    if (!pictures.has(data)) pictures.set(data, pictures.size);
    return pictures.get(data);
  };
  const screens = [];
  for (const { screens: own, ...cell } of cells) {
    for (const screen of own)
      screens.push({ ...cell, ...screen, base: await embed(screen.base), head: await embed(screen.head) });
  }
  const findings = run.findings.map(({ code, blocking, accepted, flow, summary, causes = [] }) => ({
    code,
    blocking,
    accepted,
    flow,
    summary,
    causes: causes.map((cause) => cause.summary),
  }));
  const { id, task, verdict, defects } = run;
  const data = JSON.stringify({
    id,
    task,
    verdict,
    findings,
    changes,
    defects,
    screens,
    files: run.coverage?.files ?? [],
    pictures: [...pictures.keys()],
  });

  const scriptHash = createHash('sha256').update(script.replaceAll('\r\n', '\n')).digest('base64');
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${scriptHash}'`;
  const head = `<meta http-equiv="Content-Security-Policy" content="${policy}"><style>${style}</style>`;
  const tail = `<script id="data" type="application/json">${data.replaceAll('<', '\\u003c')}</script><script type="module">${script}</script>`;
  return markup.replace('</head>', () => `${head}</head>`).replace('</body>', () => `${tail}</body>`);
}
