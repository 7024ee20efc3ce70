import { defineConfig } from 'vitest/config';

const FAST = 'test/**/*.fast.test.js';

export default defineConfig({
  // Node 20 has no `await using`, so the source is lowered as it is in the build.
  oxc: { target: 'node20' },
  test: {
    testTimeout: 300_000,
    hookTimeout: 90_000,
    maxWorkers: 2,
    maxConcurrency: 2,
    setupFiles: ['test/support/isolate.js'],
    projects: [
      // Its files share their worker's modules: loading the source again for each would take longer than the tests.
      {
        extends: true,
        test: {
          name: 'fast',
          include: [FAST],
          isolate: false,
          maxConcurrency: 8,
          setupFiles: ['test/support/refuse-browser.js'],
        },
      },
      { extends: true, test: { name: 'slow', include: ['test/**/*.test.js'], exclude: [FAST, '**/node_modules/**'] } },
    ],
  },
});
