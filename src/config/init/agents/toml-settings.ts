import { lineEnding } from '../../editable-text.ts';
import { type AddToSettings, OWN_SERVER } from './addition.ts';

const STRING_OR_COMMENT = /"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*/gs;

/** The text without comments, and with every string made a bare word, so that only its structure is left. */
function structureOf(text: string): string {
  return text.replace(STRING_OR_COMMENT, (found) =>
    found.startsWith('#') ? '' : (/^["']([\w-]+)["']$/.exec(found)?.[1] ?? '_'),
  );
}

/** The dotted name of each table and value; undefined where a line is neither. */
function definedNames(text: string): { name: string; isTable: boolean }[] | undefined {
  const names = [];
  let [table, depth] = ['', 0];
  for (const line of structureOf(text)
    .replace(/[ \t\r]/g, '')
    .split('\n')
    .filter(Boolean)) {
    if (/["']/.test(line)) return undefined;
    if (depth === 0) {
      const [, header, key] = /^(?:\[\[?([\w.-]+)\]\]?$|([\w.-]+)=.)/.exec(line) ?? [];
      if (!header && !key) return undefined;
      if (header) table = `${header}.`;
      names.push({ name: header ?? table + key, isTable: Boolean(header) });
    }
    depth += line.split(/[[{]/).length - line.split(/[\]}]/).length;
  }
  return depth === 0 ? names : undefined;
}

/** Appends a table, which leaves every byte before it as it is. */
export function addTomlServer({ command, args }: { command: string; args: string[] }): AddToSettings {
  return (text = '') => {
    const eol = lineEnding(text);
    const list = args.map((word) => JSON.stringify(word)).join(', ');
    const table = ['[mcp_servers.looksee]', `command = ${JSON.stringify(command)}`, `args = [${list}]`, ''].join(eol);
    const names = definedNames(text);
    if (!names) return { refusal: 'It is not valid TOML.' };
    if (names.some(({ name }) => /^mcp_servers\.looksee(?:\.|$)/.test(name))) {
      return text.includes(table) ? { text } : { refusal: OWN_SERVER };
    }
    if (names.some(({ name, isTable }) => name === 'mcp_servers' && !isTable)) {
      return { refusal: 'Its mcp_servers is an inline table, which no other table can add to.' };
    }
    return { text: text + (text === '' ? '' : text.endsWith('\n') ? eol : eol + eol) + table };
  };
}
