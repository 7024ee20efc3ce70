// Which lines count, and which of them ran, by the counts of this process's own V8.
import { Session } from 'node:inspector/promises';
import vm from 'node:vm';
import { describe, expect, test } from 'vitest';
import { changedFile } from '../../src/compare/coverage/changed-file.ts';
import { isCode } from '../../src/compare/coverage/file-kinds.ts';
import { Ledger } from '../../src/compare/coverage/ledger.ts';
import { coverageOf } from '../../src/compare/coverage/line-verdicts.ts';
import { coverageResult } from '../../src/operations/coverage-result.ts';
import { edited } from './support.js';

const changeTo = (file, text) => changedFile({ file, before: edited(text)(false), after: edited(text)(true) });

/** `use` is given the ledger, and the file as it is served. */
async function linesOf(file, text, use) {
  const ledger = new Ledger([changeTo(file, text)], () => false);
  await use(ledger, { url: `http://app.test/${file}`, text: edited(text)(true) });
  return coverageOf(ledger)[0];
}

async function run(ledger, script) {
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  vm.runInNewContext(script.text, { on: (event, handler) => event === 'load' && handler() }, script.url);
  const { result } = await session.post('Profiler.takePreciseCoverage');
  session.disconnect();
  await ledger.script(script, result.findLast(({ url }) => url === script.url).functions, 'browser');
}

describe('what counts', () => {
  test.each([
    ['a.js', '// «old¦new»\nf(/* «a¦b» */ 1);'],
    ['a.js', 'f(«\'a\', 1¦\n  "a",\n  1,\n»)«¦;»'],
    ['a.jsx', 'const a = <p>{/* «a¦b» */}Hi</p>;'],
    ['a.ts', '«¦import type { B } from "b";\nexport interface A { b: B }\n»let a«¦: A» = f«¦<A>»()«¦ as A»;'],
    ['a.ts', 'class A {\n  «¦private readonly »b«¦?»: number;\n  c(d«¦?»: string) {}\n}'],
    ['a.css', '/* «a¦b» */\n.a« > ¦>».b {« ¦\n  »top: 0«¦;» }'],
    ['a.html', '<!-- «a¦b» -->\n<p« ¦\n  »id="a">Hi</p>'],
    ['a.py', '# «a¦b»\nprint(1)'],
  ])('nothing in %s: %j', (file, text) => expect(changeTo(file, text)).toBeUndefined());

  test.each([
    ['a.css', '.a« ¦».b { top: 0 }'],
    ['a.js', 'f(`Hello« ¦»${name}`);'],
    ['a.js', 'f(«(a + b) * c¦a + (b * c)»);'],
    ['a.js', 'function f() { «g();¦» }'],
  ])('the line in %s: %j', (file, text) => expect([...changeTo(file, text).probes.keys()]).toEqual([1]));

  test('no test, declaration or document', () => {
    const files = ['a.test.ts', 'tests/a.js', 'src/__tests__/a.js', 'a.d.ts', 'README.md', 'app/test/page.tsx'];
    expect(files.filter(isCode)).toEqual(['app/test/page.tsx']);
  });

  test('a file among the docs only if it is loaded', async () => {
    expect(await linesOf('docs/a.js', 'on(«1¦2»)', () => {})).toBeUndefined();
    expect(await linesOf('docs/a.js', 'on(«1¦2»)', run)).toMatchObject({ executed: [1] });
  });
});

test('a script that loads has not run its branches, fields, constants or bindings', async () => {
  const script = `function early(is) {
  if (is) return «1¦2»;
  return «1¦2»;
}
class Cart {
  items = early(«1¦2»);
}
const LIMIT = «1¦2»;
function late() { return LIMIT; }
on('«ready¦load»', () => early(true));
on('«click¦clickk»', () => early(false));
on('click', «early¦late»);`;
  expect(await linesOf('app.js', script, run)).toMatchObject({ executed: [2, 10], unexercised: [3, 6, 8, 11, 12] });
});

test('a branch that a changed condition never let run is unexercised', async () => {
  const script = `if (on.length > «1¦2») {
  on('long');
} else {
  on('click', () => {});
}
if (on.length > 5) {
  on('longer');
}
on(«on¦!on» ? 'a' : 'b');`;
  expect(await linesOf('app.js', script, run)).toMatchObject({ executed: [1], unexercised: [2, 4, 9] });
});

test('an at-rule counts by the rules that stand for it', async () => {
  const sheet = `.used { animation: fade-in 1s; }
.idle { animation: fade 1s; }
@keyframes fade-in { to { top: «1¦2»px; } }
@keyframes fade { to { top: «1¦2»px; } }
@media (width < «1¦2»px) {
  .used { top: 0; }
}
@page { margin: «1¦2»px; }`;
  expect(await linesOf('site.css', sheet, (ledger, served) => ledger.sheet(served, [0]))).toMatchObject({
    executed: [3],
    unexercised: [4, 5],
    unmeasured: [8],
  });
});

test("a page's wording counts once it is shown, and what a framework evaluates is unmeasured", async () => {
  const page = `<!doctype html><title>«Shop¦Store»</title>
<h1 class="«a¦b»">Caf&eacute; «menu¦card»</h1>
<dialog>Are you «sure¦certain»?</dialog>
<button ng-click="«save¦send»()">Go</button>`;
  const visit = (ledger, served) => {
    ledger.fetched(served);
    ledger.shown('CAFÉ CARD Go');
  };
  expect(await linesOf('index.html', page, visit)).toMatchObject({
    executed: [1, 2],
    unexercised: [3],
    unmeasured: [4],
  });
});

test('a large change is told briefly, with what is left out', () => {
  const lines = Array.from({ length: 300 }, (_, index) => index + 1);
  const files = lines.map((number) => ({ file: `src/${number}.ts`, executed: [], unexercised: lines, unmeasured: [] }));
  const result = coverageResult({ files });
  expect(JSON.stringify(result).length).toBeLessThan(800);
  expect(result.unexercised.flatMap((one) => one.lines).length + result.omitted.lines).toBe(result.changed_lines);
});
