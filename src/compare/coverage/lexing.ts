import bash from 'refractor/bash';
import clike from 'refractor/clike';
import { refractor } from 'refractor/core';
import elixir from 'refractor/elixir';
import go from 'refractor/go';
import graphql from 'refractor/graphql';
import haml from 'refractor/haml';
import ini from 'refractor/ini';
import javascript from 'refractor/javascript';
import json from 'refractor/json';
import php from 'refractor/php';
import pug from 'refractor/pug';
import python from 'refractor/python';
import ruby from 'refractor/ruby';
import rust from 'refractor/rust';
import scss from 'refractor/scss';
import sql from 'refractor/sql';
import toml from 'refractor/toml';
import { Parser } from 'yaml';
import type { Span } from '../../core/coverage.ts';

export interface LexedText {
  comments: Span[];
  /** The text of strings, without what is filled into them. */
  strings: Span[];
  /** Where a PHP file is code and not markup. */
  php: Span[];
}

type HighlightNode = ReturnType<typeof refractor.highlight>['children'][0];

const GRAMMARS = [bash, clike, elixir, go, graphql, haml, ini, javascript, json, php, pug, python, ruby, rust, scss];
for (const grammar of [...GRAMMARS, sql, toml]) refractor.register(grammar);

/** Comments that a compiler or a framework obeys. */
const DIRECTIVE = /^\/\/go:|^\/\*\*[\s\S]*@(?:Route|ORM|Assert|IsGranted|Security)\b/;

/** Only a parser knows which `#` of a YAML file is in a value. */
function yamlComments(text: string): Span[] {
  const comments: Span[] = [];
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || value === null) return;
    const { type, offset, source } = value as { type?: string; offset: number; source: string };
    if (type === 'comment') comments.push({ start: offset, end: offset + source.length });
    else Object.values(value).forEach(visit);
  };
  visit([...new Parser().parse(text)]);
  return comments.sort((one, other) => one.start - other.start);
}

/** The comments and strings of some code, in order. `from` is where it stands in its file. */
export function lex(text: string, grammar: string | undefined, from = 0): LexedText {
  const lexed: LexedText = { comments: [], strings: [], php: [] };
  if (!grammar) return lexed;
  if (grammar === 'yaml') {
    const comments = yamlComments(text).map(({ start, end }) => ({ start: start + from, end: end + from }));
    return { ...lexed, comments };
  }
  let at = from;
  const visit = (node: HighlightNode, around: string[]): void => {
    const start = at;
    if (node.type === 'text') {
      at += node.value.length;
      if (around.some((kind) => /^(?:string|plain-text)$/.test(kind))) lexed.strings.push({ start, end: at });
    }
    if (node.type !== 'element') return;
    const kinds = node.properties.className as string[];
    for (const child of node.children) visit(child, kinds);
    const isComment = kinds.includes('comment') && !DIRECTIVE.test(text.slice(start - from, at - from));
    // A comment in PHP's markup is left to the rules of markup.
    if (isComment && !text.startsWith('<!--', start - from)) lexed.comments.push({ start, end: at });
    if (kinds.includes('language-php')) lexed.php.push({ start, end: at });
  };
  for (const node of refractor.highlight(text, grammar).children) visit(node, []);
  return lexed;
}
