import { expect, test } from 'vitest';
import { BuildNames, maskNames } from '../../src/compare/traffic/build-names.ts';
import { isSameText } from '../../src/compare/traffic/same-text.ts';
import { shellsIn } from '../../src/pipeline/verify/sides/resend-traffic.ts';

const around = (code) => `const a=1;run(${code},{more:true});function last(){return a}last()`;
const spanOf = (text, part) => ({ start: text.indexOf(part), end: text.indexOf(part) + part.length });

function isSame(base, head, idle = [], names = new BuildNames()) {
  const spans = idle.map((part) => spanOf(base, part));
  return isSameText(maskNames(base), maskNames(head), names, spans);
}

test.each([
  ['a longer body', 'function f(x){return x}', 'function f(x){log(x);return x+1}', true],
  ['a shorter one', 'async(x)=>{await x;go()}', 'async(x)=>{}', true],
  ['an expression', 'x=>[x,1]', 'x=>[x,22]', true],
  ['another name', 'function f(x){return x}', 'function g(x){return x}', false],
  ['another parameter', '(x)=>{go()}', '(x,y)=>{go()}', false],
  ['a body that does not parse', '()=>{go()}', '()=>{go(}', false],
  ['a body that closes early', '()=>{go()}', '()=>{go},leak(),()=>{go()}', false],
  ['a body that makes a call of it', 'function(){go()}', 'function(){went()}()', false],
])('in a function that never ran, %s', (_, before, after, expected) => {
  expect(isSame(around(before), around(after), [before])).toBe(expected);
  expect(isSame(around(before), around(after))).toBe(false);
});

test('an edit beside one that never ran is a difference', () => {
  const [before, after] = ['{save(){a()}}', '{save(){b(1)}}'].map(around);
  expect(isSame(before, after, ['save(){a()}'])).toBe(true);
  expect(isSame(before, after.replace('return a', 'return 2'), ['save(){a()}'])).toBe(false);
  expect(isSame(before, `${after};more()`, ['save(){a()}'])).toBe(false);
});

test('a built file may have another name, but only one', () => {
  const names = new BuildNames();
  const loading = (name) => `<script src="/assets/${name}.js"></script>`;
  expect(isSame(loading('index-Ab12cd34'), loading('index-Zy98xw76'), [], names)).toBe(true);
  expect(names.forHead('/assets/index-Ab12cd34.js')).toBe('/assets/index-Zy98xw76.js');
  expect(isSame(loading('index-Ab12cd34'), loading('index-Ab12cd34'), [], names)).toBe(false);
  expect(isSame(loading('shopping-cart'), loading('shopping-card'))).toBe(false);
  expect(isSame('<p>Order A1B2C3D4E5</p>', '<p>Order A1B2C3D4E6</p>')).toBe(false);
});

test('only a page that is the same at two paths is taken for a file', () => {
  const page = (path, digest) => ({
    url: `http://app${path}`,
    resourceType: 'document',
    answer: { status: 200, digest },
  });
  const requests = [page('/tea', 'shell'), page('/milk', 'shell'), page('/cart', 'cart'), page('/cart?again', 'cart')];
  expect([...shellsIn([{ requests }])]).toEqual(['shell']);
});

test("a style sheet is the same with the address of its source map, which only the head's build writes", () => {
  const map = '\n/*# sourceMappingURL=site.css.map*/';
  expect(isSame('p{color:red}\n', `p{color:red}\n${map}`)).toBe(true);
  expect(isSame('p{color:red}\n', `p{color:red}\n${map}p{display:none}/**/`)).toBe(false);
});
