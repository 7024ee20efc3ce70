// The smallest apps on real development servers. Their packages are fetched once, into a cache.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const COUNTER = `import { useState } from 'react';
export default function Counter() {
  const [count, setCount] = useState(0);
  return <main><h1>Counter</h1><button id="more" onClick={() => setCount(count + 1)}>More</button><p id={'count-' + count}>{count}</p></main>;
}`;
const REACT = { react: '19.3.1', 'react-dom': '19.3.1' };

export const APPS = {
  Vite: {
    dependencies: { ...REACT, vite: '8.4.5', '@vitejs/plugin-react': '6.4.0' },
    scripts: { dev: 'vite', build: 'vite build', preview: 'vite preview' },
    serve: ['node_modules/vite/bin/vite.js', '--host', '127.0.0.1', '--port'],
    files: {
      'index.html':
        '<!doctype html><title>Counter</title><div id="root"></div><script type="module" src="/main.jsx"></script>',
      'vite.config.js': "import react from '@vitejs/plugin-react';\nexport default { plugins: [react()] };",
      'main.jsx': `import { createRoot } from 'react-dom/client';
        import Counter from './Counter.jsx';
        createRoot(document.getElementById('root')).render(<Counter />);`,
      'Counter.jsx': COUNTER,
    },
  },
  Next: {
    dependencies: { ...REACT, next: '16.5.3' },
    scripts: { dev: 'next dev', build: 'next build', start: 'next start' },
    serve: ['node_modules/next/dist/bin/next', 'dev', '--hostname', '127.0.0.1', '--port'],
    files: {
      'app/layout.jsx':
        'export default function Layout({ children }) { return <html lang="en"><body>{children}</body></html>; }',
      'app/page.jsx': `'use client';\n${COUNTER}`,
    },
  },
};

export function installApp(name, { dependencies, scripts, files } = APPS[name]) {
  const folder = path.join(os.homedir(), '.cache/looksee-bench', name.toLowerCase());
  for (const old of fs.existsSync(folder) ? fs.readdirSync(folder) : [])
    if (!['node_modules', 'package-lock.json'].includes(old)) fs.rmSync(path.join(folder, old), { recursive: true });
  const manifest = JSON.stringify({ name: 'counter', private: true, type: 'module', scripts, dependencies });
  for (const [file, text] of Object.entries({ ...files, 'package.json': manifest })) {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), text);
  }
  execFileSync('npm', ['install', '--no-audit', '--no-fund'], { cwd: folder, stdio: 'ignore' });
  return folder;
}

export async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function untilServed(url, everyMs) {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(everyMs)) {
    if ((await fetch(url).catch(() => undefined))?.ok) return;
  }
  throw new Error(`Nothing answered at ${url}.`);
}

export async function startDevServer(workspace, name) {
  const port = await freePort();
  const options = { cwd: installApp(name), env: { NEXT_TELEMETRY_DISABLED: '1' } };
  const server = workspace.start([...APPS[name].serve, String(port)], options);
  const url = `http://127.0.0.1:${port}`;
  server.stdout.resume();
  await untilServed(url, 200);
  return { server, url };
}
