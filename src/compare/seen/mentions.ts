// Whether one file's text may use another file. Each test leans towards yes: a wrong no would let a change pass unseen.
import path from 'node:path';
import { escapeRegExp } from '../../core/text.ts';

type MentionTest = (text: string, from: string) => boolean;

/** Code that loads files whose names it does not spell out. */
const LOADS_ANY =
  /import\.meta\.glob|require\.context|require_(?:tree|directory)|readdir|\bglob|autoload|\*\*\/|importlib|pkgutil|__import__|\b(?:import|require)\((?!\s*(?:\/\*.*?\*\/\s*)*(["'])[^"']*\1\s*[,)])/i;
const BUILDS_PATH = /dirname|__DIR__|_DIR\b|\bjoin\(|\bresolve\(|static|readdir|glob|Path\(|Dir\b/i;

function naming(word: string, pattern: (word: string) => string): MentionTest {
  const compiled = new RegExp(pattern(escapeRegExp(word)), 'm');
  return (text) => text.includes(word) && compiled.test(text);
}

/** By an import, an address, or a name that a template is rendered by. */
export function mentionOfFile(file: string): MentionTest {
  const { name, base, dir } = path.posix.parse(file);
  const isIndex = /^(?:index|__init__)$/.test(name);
  const stem = (isIndex && path.posix.basename(dir)) || name.replace(/^_/, '');
  const byStem = file.endsWith('.py')
    ? naming(stem, (word) => `\\bimport\\b.*\\b${word}\\b|^\\s*${word},|(?:from\\s+|["'])[\\w.]*\\b${word}[\\s.:"']`)
    : naming(stem, (word) => `[/"'\`#]_?${word}(?:\\.\\w+)*/?["'\`?#)]|require\\s+(?:\\S*/)?${word}\\b`);
  const byName = naming(base, (word) => `(?<![\\w-])${word}\\b`);
  const byFolder = naming(isIndex ? '.' : '\0', () => `["']\\.\\.?/?["']`);
  return (text, from) => byStem(text, from) || byName(text, from) || (from.startsWith(dir) && byFolder(text, from));
}

/** As a place on disk. A route or a link of the same name is no mention. */
export function mentionOfFolder(folder: string): MentionTest {
  const name = path.posix.basename(folder);
  const asPath = naming(name, (word) =>
    [
      `["'\`](?:[.~@$\\w-]+/)*${word}/`,
      `["'\`](?:[.~@$\\w-]+/)+${word}["'\`]`,
      `["'\`=][^"'\`:\\s]*/${word}/[^"'\`\\s]*(?:\\.\\w+["'\`?]|[$<{])`,
      `^\\s*(?:from|import)\\s+${word}\\b(?![ ,]*(?:from|\\{))`,
      `["']${word}\\.(?:urls|apps)`,
    ].join('|'),
  );
  const asPart = new RegExp(`^.*["'\`/]${escapeRegExp(name)}["'\`/].*$`, 'gm');
  const isJoined = (text: string) => text.includes(name) && text.match(asPart)?.some((line) => BUILDS_PATH.test(line));
  return (text, from) => asPath(text, from) || Boolean(isJoined(text));
}

/** By a name that is worked out as the app runs or is built. */
export function mayLoadAny(file: string): MentionTest {
  const folders = path.posix
    .dirname(file)
    .split('/')
    .filter((name) => !/^\.+$/.test(name));
  const named = folders.map((name) => naming(name, (word) => `["'\`/]${word}["'\`/]`));
  const filledIn = folders.map((name) =>
    naming(name, (word) => `\\b${word}/[\\w-]*(?:\\$\\{|\\{[{%]|<[%?]|\\*|["'] *[+.])`),
  );
  return (text, from) => {
    if (filledIn.some((test) => test(text, from))) return true;
    const isAbove = !path.posix.relative(path.posix.dirname(from), file).startsWith('..');
    return (isAbove || named.some((test) => test(text, from))) && LOADS_ANY.test(text);
  };
}
