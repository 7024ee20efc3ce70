import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Rect, ScreenComparison } from '../core/comparison.ts';
import type { FileCoverage } from '../core/coverage.ts';
import type { Verdict } from '../core/verdict.ts';
import { packagePath } from '../host/installation.ts';

export interface DiffScreen extends ScreenComparison {
  flow: string;
  viewport: string;
  label: string;
  outcome: 'changed' | 'accepted' | 'head only' | 'base only' | 'unstable' | 'identical' | 'unaffected';
  readings: string[];
  pushes: string[];
  /** The edits that changed it, as `file:line`. */
  sources: string[];
}

/** One line of the review. */
export interface DiffEntry {
  standing: 'failed' | 'changed' | 'accepted' | 'not seen' | 'note';
  summary: string;
  details: string[];
  source?: string;
  /** The index of the screen that shows it best, and the place on that. */
  screen?: number;
  box?: Rect;
  digest?: string;
  /** A person can still accept it. */
  isOpen?: boolean;
}

/** For a page that a dashboard serves. */
export interface DiffPageOptions {
  theme?: 'light' | 'dark';
  isFramed?: boolean;
  runPage?: string;
}

interface DiffContent extends DiffPageOptions, Record<'failed' | 'changed' | 'unseen' | 'notes', DiffEntry[]> {
  id: string;
  task: string;
  verdict: Verdict;
  tally: string;
  screens: DiffScreen[];
  files: FileCoverage[];
}

/** What the page's script reads. A screen names its pictures by their places in `pictures`. */
export interface DiffPageData extends Omit<DiffContent, 'screens'> {
  screens: (Omit<DiffScreen, 'base' | 'head'> & { base?: number; head?: number })[];
  pictures: string[];
}

/** One HTML file that opens offline. What came from the app is data in it, and its one script is pinned by hash. */
export async function renderDiffPage(content: DiffContent, folder: string): Promise<string> {
  const read = (name: string) => fs.readFile(packagePath(name), 'utf8');
  const [markup, style, script] = await Promise.all([
    read('web/diff/page.html'),
    read('web/diff/page.css'),
    read('dist/diff-page.js'),
  ]);

  // Most screens are the same on both sides, and often from step to step, so each picture goes in once.
  const pictures = new Map<string, number>();
  const embed = async (file: string | undefined) => {
    if (!file) return undefined;
    const data = await fs.readFile(path.join(folder, file), 'base64');
    if (!pictures.has(data)) pictures.set(data, pictures.size);
    return pictures.get(data);
  };
  const screens = [];
  for (const screen of content.screens)
    screens.push({ ...screen, base: await embed(screen.base), head: await embed(screen.head) });
  const data = JSON.stringify({ ...content, screens, pictures: [...pictures.keys()] } satisfies DiffPageData);

  const scriptHash = createHash('sha256').update(script.replaceAll('\r\n', '\n')).digest('base64');
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${scriptHash}'`;
  const head = `<meta http-equiv="Content-Security-Policy" content="${policy}"><style>${style}</style>`;
  const tail = `<script id="data" type="application/json">${data.replaceAll('<', '\\u003c')}</script><script type="module">${script}</script>`;
  return markup.replace('</head>', () => `${head}</head>`).replace('</body>', () => `${tail}</body>`);
}
