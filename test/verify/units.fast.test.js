import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { changedLines } from '../../src/compare/lines.ts';
import { differingRegions } from '../../src/compare/pixels.ts';
import { retarget } from '../../src/config/retarget.ts';
import { planFor } from '../../src/pipeline/plans.ts';
import { CrawlQueue, routesOfFiles } from '../../src/pipeline/verify/plan/crawl.ts';
import { verifyResult } from '../../src/report/verify-result.ts';

describe('pixels', () => {
  const picture = (width, height, points = []) => {
    const pixels = new Uint32Array(width * height);
    for (const [x, y] of points) pixels[y * width + x] = 1;
    return { width, height, pixels };
  };
  const holds = (box, [x, y]) => x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;

  test('every pixel that differs outside the ignored box is in a region, and every region has one', () => {
    const [across, down] = [fc.nat(69), fc.nat(49)];
    const size = fc.integer({ min: 1, max: 30 });
    const boxes = fc.record({ x: across, y: down, width: size, height: size });
    const property = fc.property(fc.array(fc.tuple(across, down)), boxes, (points, ignored) => {
      const regions = differingRegions(picture(70, 50), picture(70, 50, points), [ignored]);
      const counted = points.filter((point) => !holds(ignored, point));
      expect(counted.every((point) => regions.some((region) => holds(region, point)))).toBe(true);
      expect(regions.every((region) => counted.some((point) => holds(region, point)))).toBe(true);
    });
    fc.assert(property, { seed: 4, numRuns: 200 });
  });

  test('a page that grew differs in its new rows', () => {
    expect(differingRegions(picture(20, 10), picture(20, 14))).toEqual([{ x: 0, y: 10, width: 20, height: 4 }]);
  });
});

describe('lines', () => {
  test('a reworded line is paired with its new version, and repeats count', () => {
    expect(changedLines(['Tea', 'Tea', 'Total $19.99'], ['Tea', 'Total $18.99'])).toEqual([
      { before: 'Tea' },
      { before: 'Total $19.99', after: 'Total $18.99' },
    ]);
  });
});

describe('the crawl', () => {
  test('takes each page once, and nothing that acts or is a file', () => {
    const links = ['/a', '/a/', '/logout', '/x/delete', '/x?do=sign-out', '/a.pdf?v=1', '//far', '/b.html?from=a.io'];
    expect(new CrawlQueue().next(links)).toEqual(['/a', '/b.html?from=a.io']);
  });

  test('takes three of a kind, 25 in all and three links deep, and counts the rest', () => {
    const [alike, wide, deep] = [new CrawlQueue(), new CrawlQueue(), new CrawlQueue()];
    expect(alike.next([1, 2, 3, 4].flatMap((id) => [`/item/${id}`, `/find?q=${'a'.repeat(id)}`]))).toHaveLength(6);
    expect(wide.next(Array.from({ length: 30 }, (_, index) => `/${'a'.repeat(index)}`))).toHaveLength(25);
    expect(['/', '/a', '/b', '/c', '/d'].flatMap((link) => deep.next([link]))).toEqual(['/', '/a', '/b', '/c']);
    expect([alike.leftOut, wide.leftOut, deep.leftOut]).toEqual([2, 5, 1]);
  });

  test('leaves the many pages of one folder until the other pages have had their turn', () => {
    const people = Array.from({ length: 30 }, (_, index) => `/people/${'a'.repeat(index + 1)}`);
    const crawl = new CrawlQueue([people[29]]);
    expect(crawl.next([...people, '/about'])).toEqual([...people.slice(0, 12), people[29], '/about']);
    expect(crawl.next(['/about/team'])).toEqual(['/about/team', ...people.slice(12, 22)]);
    expect([crawl.next([]), crawl.leftOut]).toEqual([[], 7]);
    const short = new CrawlQueue();
    short.next(people.slice(0, 12));
    expect(short.next([people[12]])).toEqual([people[12]]);
  });

  test('knows the routes of changed files', () => {
    const files = ['app/(shop)/cart/page.tsx', 'src/routes/+page.svelte', 'src/pages/faq.astro', 'app/[id]/page.tsx'];
    expect(routesOfFiles([...files, 'pages/api/cart.ts', 'blog/templates/post.html'])).toEqual(['/cart', '/', '/faq']);
  });
});

test('a plan at another address keeps its path, and other addresses', () => {
  const urls = ['http://127.0.0.1:3000/cart', 'http://localhost:30001/'];
  const plan = { baseUrl: 'http://localhost:3000/shop/', settings: {}, chains: urls.map((url) => ({ url })) };
  expect(retarget(plan, { url: 'http://127.0.0.1:4000' })).toMatchObject({
    baseUrl: 'http://127.0.0.1:4000/shop/',
    chains: [{ url: 'http://127.0.0.1:4000/cart' }, { url: 'http://localhost:30001/' }],
  });
});

test('the plan for a cell has what comes before it, and no more', () => {
  const chain = (keys, after = []) => ({ cells: [...keys].map((key) => ({ key })), after });
  const plan = { chains: [chain('a'), chain('bc'), chain('def', [1])] };
  expect(planFor(plan, new Set('e')).chains).toEqual([chain('bc'), chain('de', [0])]);
});

describe('the result', () => {
  const resultOf = (findings) =>
    verifyResult({
      command: 'looksee',
      run: { id: 'exec_1', verdict: 'failed', cells: [], defects: [], warnings: [], findings },
    });
  const many = (code, blocking, summaryOf) =>
    Array.from({ length: 25 }, (_, index) => ({ code, blocking, flow: `/${index}`, summary: summaryOf(index) }));
  const long = (index) => `${index} ${'moved '.repeat(60)}`;

  test('tells once what many flows share', () => {
    expect(resultOf(many('changed', false, () => 'The header moved.')).findings).toMatchObject([
      { flow: '/0', also_in: 24, other_flows: ['/1', '/2', '/3', '/4'] },
    ]);
  });

  test('drops notes to stay short, but keeps one of each code', () => {
    const result = resultOf([...many('changed', false, long), { code: 'no_base', blocking: false, summary: 'Alone.' }]);
    expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(2500);
    expect(result.findings.at(-1).code).toBe('no_base');
    expect(result.findings.length + result.omitted.findings).toBe(26);
  });

  test('gives blocking findings more room, within the limit', () => {
    const result = resultOf(many('new_error', true, long));
    expect(result.findings.length).toBeGreaterThan(10);
    expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(8000);
  });
});
