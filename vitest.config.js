import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Node 20 has no `await using`, so the source is lowered as it is in the build.
  oxc: { target: 'node20' },
  test: { include: ['test/**/*.test.js'], testTimeout: 90_000, hookTimeout: 90_000, maxWorkers: 2, maxConcurrency: 2 },
});
