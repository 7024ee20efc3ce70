import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/host/installation.ts';

const filesIn = (folder, ending) =>
  fs
    .readdirSync(packagePath(folder), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => path.posix.join(folder, name));

const PAGES = ['README.md', 'CHANGELOG.md', ...filesIn('docs', '.md')];
const textOf = (file) => fs.readFileSync(packagePath(file), 'utf8');
const proseOf = (page) => textOf(page).replace(/^ *```.*?^ *```/gms, '');

/** The anchors that GitHub gives a page's headings. A repeated one is numbered. */
function anchorsOf(page) {
  const slugs = [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((one) => one === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}

const linksOf = (page) =>
  [...proseOf(page).matchAll(/\]\(([^)\s]+)\)/g)].map(([, link]) => link).filter((link) => !/^[a-z]+:/.test(link));

function targetOf(page, link) {
  const [file, anchor] = link.split('#');
  return [file ? path.posix.join(path.posix.dirname(page), decodeURI(file)) : page, anchor];
}

const resolves = (file, anchor) => fs.existsSync(packagePath(file)) && (!anchor || anchorsOf(file).includes(anchor));

test.each(PAGES)('every link in %s leads to a file and a heading', (page) => {
  expect(linksOf(page).filter((link) => !resolves(...targetOf(page, link)))).toEqual([]);
});

test('the README links to every page of the manual', () => {
  const linked = linksOf('README.md').map((link) => targetOf('README.md', link)[0]);
  expect(filesIn('docs', '.md').filter((page) => !linked.includes(page))).toEqual([]);
});

test('every page that the source sends a reader to exists', () => {
  const mentions = [...filesIn('src', '.ts'), 'llms.txt'].flatMap((file) => [
    // In quotes of its own, such a path is one in the user's project.
    ...textOf(file).matchAll(/[ (](docs\/[\w-]+\.md)(?:#([\w-]+))?/g),
  ]);
  expect(mentions.length).toBeGreaterThan(0);
  expect(mentions.filter(([, page, anchor]) => !resolves(page, anchor)).map(([mention]) => mention)).toEqual([]);
});
