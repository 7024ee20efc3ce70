import path from 'node:path';
import jsonc from 'jsonc-parser';
import type { Flow } from '../../core/config.ts';
import { readText } from '../../host/files.ts';

const USUAL_PORT = 3000;
const FRAMEWORK_PORTS = { next: 3000, vite: 5173 };

const HOME_LOADS: Flow = {
  id: 'home-loads',
  description: 'The home page opens without errors.',
  steps: [{ action: 'navigate', url: '/' }],
  assertions: [{ type: 'page_loaded' }, { type: 'no_console_errors' }],
};

/** What a new configuration starts with, going by the project's `package.json`. */
export async function startingPoint(root: string): Promise<{ baseUrl: string; flows: Flow[] }> {
  // This parser reads what it can of a broken file, which is enough for a guess.
  const manifest = jsonc.parse((await readText(path.join(root, 'package.json'))) ?? '');
  const packages = { ...manifest?.dependencies, ...manifest?.devDependencies };
  const [framework, usualPort] = Object.entries(FRAMEWORK_PORTS).find(([name]) => name in packages) ?? [];
  if (!framework) return { baseUrl: `http://localhost:${USUAL_PORT}`, flows: [] };
  const chosenPort = new RegExp(`\\b${framework}\\b[^&|;]* (?:--port|-p)[ =](\\d+)`).exec(manifest.scripts?.dev)?.[1];
  return { baseUrl: `http://localhost:${chosenPort ?? usualPort}`, flows: [HOME_LOADS] };
}
