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

/** The `port` of `server` in Vite's configuration, and not that of `preview` or of an object inside. */
async function viteConfigPort(root: string): Promise<string | undefined> {
  const names = ['ts', 'js', 'mts', 'mjs', 'cjs'].map((extension) => path.join(root, `vite.config.${extension}`));
  const code = (await Promise.all(names.map(readText)))
    .find(Boolean)
    ?.replace(/(?:^|\s)(?:\/\/.*|\/\*[\s\S]*?\*\/)/g, ' ');
  const [, inServer = ''] = code?.split(/\bserver:\s*\{/) ?? [];
  let depth = 0;
  for (const [token, port] of inServer.matchAll(/[{}]|\bport:[^,{}\n]*?(\d{2,5})\b/g)) {
    if (port && depth === 0) return port;
    if (!port) depth += token === '{' ? 1 : -1;
    if (depth < 0) break;
  }
  return undefined;
}

/** What a new configuration starts with, going by the project's `package.json`. */
export async function startingPoint(root: string): Promise<{ baseUrl: string; flows: Flow[] }> {
  // This parser reads what it can of a broken file, which is enough for a guess.
  const manifest = jsonc.parse((await readText(path.join(root, 'package.json'))) ?? '');
  const packages = { ...manifest?.dependencies, ...manifest?.devDependencies };
  const [framework, usualPort] = Object.entries(FRAMEWORK_PORTS).find(([name]) => name in packages) ?? [];
  if (!framework) return { baseUrl: `http://localhost:${USUAL_PORT}`, flows: [] };
  const chosenPort = new RegExp(`\\b${framework}\\b[^&|;]* (?:--port|-p)[ =](\\d+)`).exec(manifest.scripts?.dev)?.[1];
  const port = chosenPort ?? (framework === 'vite' ? await viteConfigPort(root) : undefined) ?? usualPort;
  return { baseUrl: `http://localhost:${port}`, flows: [HOME_LOADS] };
}
