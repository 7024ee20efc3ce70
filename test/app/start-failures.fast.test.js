import { expect, test } from 'vitest';
import { errorLines } from '../../src/app/start/error-lines.ts';
import { classifyFailure } from '../../src/app/start/failure-class.ts';
import { describeFailure, remedyFor } from '../../src/pipeline/runbook/start-failure.ts';

const FOLDER = '/cache/my work/repo';
const EXIT = { code: 1, signal: null };

const CASES = {
  tsc: {
    output: `\n> shop@0.0.0 build\n> tsc -b && vite build\n\n\x1b[96msrc/main.tsx\x1b[0m(11,8): error TS2304: Cannot find name 'x'.
npm error Lifecycle script \`build\` failed with error:\nnpm error code 2\nnpm error path ${FOLDER}`,
    fault: 'deliverable',
    lines: ["src/main.tsx(11,8): error TS2304: Cannot find name 'x'."],
  },
  rolldown: {
    output: `transforming...\n✗ Build failed in 83ms\nerror during build:\n  Build failed with 1 error:\n
  [UNRESOLVED_IMPORT] Could not resolve './gone' in src/main.tsx\n     ╭─[ src/main.tsx:7:8 ]\n     │\n   7 │ import "./gone";
    at aggregate (file:///cache/my%20work/repo/node_modules/rolldown/dist/error.mjs:48:18)`,
    fault: 'deliverable',
    lines: [
      "[UNRESOLVED_IMPORT] Could not resolve './gone' in src/main.tsx",
      '   ╭─[ src/main.tsx:7:8 ]',
      ' 7 │ import "./gone";',
    ],
  },
  Go: {
    output: `2026/01/01 10:00:00 http: panic serving 127.0.0.1:5000: no ferns\ngoroutine 6 [running]:\nnet/http.(*conn).serve.func1()
\t/usr/lib/go/src/net/http/server.go:1850 +0xbf\ngarden.Home()\n\t${FOLDER}/pkg/handlers.go:8 +0x27`,
    fault: 'deliverable',
    lines: [
      '2026/01/01 10:00:00 http: panic serving 127.0.0.1:5000: no ferns',
      expect.stringMatching(/pkg\/handlers.go:8$/),
    ],
  },
  Astro: {
    output: `15:59:32 [build] Building static entrypoints...\n15:59:33 [ERROR] [vite] ✗ Build failed in 1.19s
Could not resolve "../gone.js" from "src/pages/index.astro"\nfile: ${FOLDER}/src/pages/index.astro\n  Stack trace:
    at getRollupError (file://${FOLDER}/node_modules/rollup/dist/es/shared/parseAst.js:356:41)`,
    fault: 'deliverable',
    lines: ['Could not resolve "../gone.js" from "src/pages/index.astro"', 'file: src/pages/index.astro'],
  },
  Next: {
    output: `Warning: Error while requesting resource\nImport trace:\n    ./app/layout.tsx\n\n> Build error occurred
Error: Turbopack build failed with 1 errors:\n./app/page.tsx:1:1\nError: Module not found: Can't resolve './gone'
> 1 | import './gone';\n\n    at <unknown> (https://nextjs.org/docs/messages/module-not-found)`,
    fault: 'deliverable',
    lines: ['./app/page.tsx:1:1', "Error: Module not found: Can't resolve './gone'", "> 1 | import './gone';"],
  },
  'Next without its fonts': {
    output: 'Error: Turbopack build failed with 1 errors:\nFailed to fetch Geist from Google Fonts.',
    fault: 'env',
    lines: ['Failed to fetch Geist from Google Fonts.'],
  },
  Flask: {
    output: `Error: While importing 'app', an ImportError was raised:\n\nTraceback (most recent call last):
  File "${FOLDER}/.venv/lib/python3.11/site-packages/flask/cli.py", line 245, in locate_app\n    __import__(module_name)
  File "${FOLDER}/prices.py", line 2, in <module>\n    import gone\nModuleNotFoundError: No module named 'gone'`,
    fault: 'deliverable',
    lines: [
      '  File "prices.py", line 2, in <module>',
      '    import gone',
      "ModuleNotFoundError: No module named 'gone'",
    ],
  },
  'an unreachable database': {
    output: 'Error: connect ECONNREFUSED 127.0.0.1:5432\n    at TCPConnectWrap.afterConnect (node:net:1611:16)',
    fault: 'env',
    lines: ['Error: connect ECONNREFUSED 127.0.0.1:5432'],
  },
  'a full disk': {
    output: 'error during build:\nError: ENOSPC: no space left on device, write',
    fault: 'env',
    lines: ['Error: ENOSPC: no space left on device, write'],
  },
  'a stale lockfile after a network warning': {
    output: ' WARN  GET failed (ECONNRESET). Will retry.\n ERR_PNPM_OUTDATED_LOCKFILE  Cannot install',
    fault: 'deliverable',
    lines: ['ERR_PNPM_OUTDATED_LOCKFILE  Cannot install'],
  },
  'a script of its own': { output: 'Checking…\nGiving up.', fault: 'ambiguous', lines: ['Checking…', 'Giving up.'] },
};

test.each(Object.entries(CASES))('%s', (_, { output, fault, lines }) => {
  expect({ fault: classifyFailure(output, EXIT), lines: errorLines(output, [FOLDER]) }).toEqual({ fault, lines });
});

test.each([
  ['/bin/sh: 1: ./serve.sh: Permission denied', 126, 'deliverable'],
  ['sh: line 1: bin/dev: Permission denied', 126, 'deliverable'],
  ['sh: 1: exec: ./serve.sh: not found', 127, 'deliverable'],
  ['Error: spawn ./serve.sh EACCES', 1, 'deliverable'],
  ['sh: 1: /usr/bin/php: Permission denied', 126, 'env'],
  ['sh: 1: .venv/bin/python: not found', 127, 'env'],
  ['sh: 1: cannot create logs/out: Permission denied', 2, 'env'],
  ['sh: 1: hugo: not found', 127, 'env'],
])('a script of the project that cannot be run is no fault of the machine: %s', (output, code, fault) => {
  expect(classifyFailure(output, { code })).toBe(fault);
});

test.each([
  ["Error: Cannot find module './prices'", 'The file ./prices is missing'],
  ["Error: Cannot find module 'server.js'", 'The file server.js is missing'],
  ["python3: can't open file 'app.py': [Errno 2] No such file or directory", 'The file app.py is missing'],
  ["Error: Cannot find module 'express'", 'The module express is missing'],
  [
    "Error [ERR_MODULE_NOT_FOUND]: Cannot find package '@acme/ui' imported from app.js",
    'The module @acme/ui is missing',
  ],
  ["ModuleNotFoundError: No module named 'flask'", 'The module flask is missing'],
  ['cannot load such file -- sinatra (LoadError)', 'The module sinatra is missing'],
  ['npm error Missing script: "serve"', 'There is no script "serve"'],
  [' ERR_PNPM_NO_SCRIPT  Missing script: serve', 'There is no script "serve"'],
  ['error Command "serve" not found.', 'There is no script "serve"'],
  ['TypeError: prices.map is not a function', 'stopped at the error'],
  ['Listening on 3000', 'listens on ${PORT}'],
])('the remedy for a server that prints %j names that cause', (line, remedy) => {
  expect(remedyFor({ stage: 'serve', command: 'serve', class: classifyFailure(line), lines: [line] })).toContain(
    remedy,
  );
});

test('the exception of a deep Python traceback is told, with the frame that raised it', () => {
  const frames = [1, 2, 3, 4].map((line) => `  File "${FOLDER}/shop.py", line ${line}, in step\n    step${line}()`);
  const output = ['Traceback (most recent call last):', ...frames, 'TypeError: no price'].join('\n');
  const lines = ['It exited before it listened.', ...errorLines(output, [FOLDER])];
  expect(describeFailure({ command: 'serve', lines }, {})).toMatch(
    /line 4, in step\s+step4\(\)\s+TypeError: no price$/,
  );
});
