#!/usr/bin/env node
await import('../dist/cli.js').catch((error) => {
  if (!error.url?.endsWith('/dist/cli.js')) throw error;
  console.error('Looksee is not built. Run `npm ci` in its folder.');
  process.exitCode = 2;
});
