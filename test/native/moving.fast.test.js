import sharp from 'sharp';
import { expect, test } from 'vitest';
import { photographOnce } from '../../src/app/native/photograph.ts';
import { compareCaptures } from '../../src/compare/captures.ts';
import { WINDOW } from '../../src/pipeline/native/cells.ts';
import { markMovingParts } from '../../src/pipeline/native/moving-parts.ts';
import { keepPhotograph, observeWindow } from '../../src/pipeline/native/observe.ts';
import { makeProject } from '../support/project.js';

/** A white window with black marks, each `[x, y, side]`. */
function windowWith(title, width, height, ...marks) {
  const rects = marks.map(([x, y, side]) => `<rect x="${x}" y="${y}" width="${side}" height="${side}"/>`);
  const svg = `<svg width="${width}" height="${height}"><rect width="100%" height="100%" fill="#fff"/>${rects}</svg>`;
  return { title, width, height, svg };
}

/** Compares what each start shows, and gives the names of what moved. */
async function movedBetween(starts) {
  const scratch = makeProject();
  const seen = {};
  for (const [name, windows] of Object.entries(starts)) {
    const screen = { windowsOf: async () => windows, picture: ({ svg }) => sharp(Buffer.from(svg)).png().toBuffer() };
    seen[name] = { ...(await photographOnce(screen, [])), file: `${name}.png`, startedAt: 0 };
    await keepPhotograph(scratch, seen[name].file, seen[name]);
  }
  if (seen.headAgain) await markMovingParts(scratch, [[seen.head, seen.headAgain]], Object.values(seen));
  const captures = Object.fromEntries(Object.entries(seen).map(([name, one]) => [name, observeWindow(WINDOW, one)]));
  const again = captures.headAgain && { base: [], head: [captures.headAgain] };
  return (await compareCaptures(scratch, { ...captures, again })).moved.map(({ after }) => after);
}

test('a large part that moves by itself hides no change beside it', async () => {
  const till = (...marks) => [windowWith('Till', 400, 200, ...marks)];
  const starts = { base: till([20, 20, 80]), head: till([300, 150, 8]), headAgain: till([20, 20, 80], [300, 150, 8]) };
  expect(await movedBetween(starts)).toEqual(['the window']);
});

test('the digit beside one that differs between two starts is no change', async () => {
  const clock = (...marks) => [windowWith('Clock', 400, 200, ...marks)];
  expect(await movedBetween({ base: clock([56, 20, 8]), head: clock(), headAgain: clock([40, 20, 8]) })).toEqual([]);
});

test('a change in a smaller window is seen, and named', async () => {
  const app = (...marks) => [windowWith('Tools', 100, 80, ...marks), windowWith('Till', 400, 200)];
  expect(await movedBetween({ base: app(), head: app([10, 10, 8]) })).toEqual(['window "Tools"']);
});
