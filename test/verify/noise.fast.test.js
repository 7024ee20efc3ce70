import { expect, test } from 'vitest';
import { explanationsOf, isNoise, unexplainedWords } from '../../src/compare/noise.ts';
import { editsToward, otherWordings } from '../../src/compare/words.ts';
import { pairTokenLinks } from '../../src/pipeline/verify/sides/token-links.ts';

const id = (letter) => `${letter}1234567-89ab-4cde-8f01-23456789abcd`;
const pair = (before, after) => ({ before, after });

test.each([
  ['a time', '$18 at 10:01', '$18 at 10:02', '$18 at 10:03', true],
  ['a price before it', '$19 at 10:01', '$18 at 10:02', '$18 at 10:03', false],
  ['a price that touches it', '10:01€19', '10:02€18', '10:03€18', false],
  ['a sign after it', '10:01 5', '10:02 -5', '10:03 -5', false],
  ['a word after it', 'At 10:01', 'At 10:02 FAILED', 'At 10:03 FAILED', false],
  ['a version before an id', '1.2-a3f9c1', '1.3-77b0de', '1.3-c01d2e', false],
  ['a name that became an id', 'Hello Ada', 'Hello 77b0de', 'Hello c01d2e', false],
  ['the prefix of an id', `INV-${id('a')}`, `ORD-${id('b')}`, `ORD-${id('c')}`, false],
  ['an id behind its prefix', `INV-${id('a')}`, `INV-${id('b')}`, `INV-${id('c')}`, true],
  ['a price with no spaces around it', '10:01価格1200円', '10:02価格1300円', '10:03価格1300円', false],
  ['a clock that has lost its seconds', 'At 10:41:07', 'At 10:41', 'At 10:42', false],
  ['an id with signs in it', 'Run Zk81mQp2', 'Run aB3-x9Qk', 'Run Lm4_77Ab', true],
  ['a coin', 'Rye: new', 'Rye: popular', 'Rye: new', true],
])('with the head captured twice, %s', (_, base, head, again, expected) => {
  expect(isNoise(pair(base, head), [pair(head, again)])).toBe(expected);
});

test.each(['null', '0'])('a number that varied and is now %s is a change', (broken) => {
  expect(isNoise(pair('Ref 4821', `Ref ${broken}`), [pair('Ref 4821', 'Ref 7730')])).toBe(false);
});

test('a line that is gone is no noise for having had a time in it', () => {
  expect(isNoise({ before: 'Baked at 10:01' }, [pair('Baked at 10:01', 'Baked at 10:02')])).toBe(false);
});

test('what the diff spells out is no noise, even in a place that varies', () => {
  const [change, noise] = [pair('Try rye', 'Try oat'), [pair('Try oat', 'Try spelt')]];
  const known = explanationsOf({ removed: "['rye', 'spelt']", added: "['oat', 'spelt']" });
  expect([isNoise(change, noise), isNoise(change, noise, known)]).toEqual([true, false]);
  expect(unexplainedWords(change, known)).toEqual([]);
});

test("only the sides' own commits are excused", () => {
  const commits = [
    { hash: 'aaaaaa1bbb', facts: ['v1'] },
    { hash: 'cccccc2ddd', facts: ['v1-1-gcccccc2'] },
  ];
  const known = explanationsOf({ removed: '', added: '', commits });
  expect(isNoise(pair('At aaaaaa1', 'At cccccc2'), [], known)).toBe(true);
  expect(isNoise(pair('Is v1', 'Is v1-1-gcccccc2'), [], known)).toBe(true);
  expect(isNoise(pair('At aaaaaa1', 'At cccccc3'), [], known)).toBe(false);
  expect(isNoise(pair('5 at aaaaaa1', '6 at cccccc2'), [], known)).toBe(false);
});

test('levelling rewords a line, and puts none back in order', () => {
  expect([...otherWordings(['Rye', 'Oat', 'Id 7'], ['Rye', 'Oat', 'Id 812'])]).toEqual([[2, 'Id 812']]);
  expect([...otherWordings(['Rye', 'Oat'], ['Oat', 'Rye'])]).toEqual([]);
  expect(editsToward('My id 7 is', 'My id 812 is', 2)).toEqual([{ line: 2, from: 4, to: 5, words: '812' }]);
});

test('links are paired by their tokens alone', () => {
  const [head, base] = ['/bill?sig=Zk3_9xQpLm2vB7nTa1', '/bill?sig=p0Wq-8sYcD4eHu6RjK'];
  expect(pairTokenLinks([head, '/list?page=2', '/'], ['/', '/list?page=3', base])).toEqual([[head, base]]);
});
