import { parse } from 'smol-toml';
import { swallow } from '../../../host/debug-log.ts';
import { lineEnding } from '../../editable-text.ts';
import { type AddToSettings, OWN_SERVER } from './addition.ts';

function readToml(text: string): { mcp_servers?: { looksee?: unknown } } | undefined {
  try {
    return parse(text);
  } catch (error) {
    return swallow(error);
  }
}

/** Appends a table, which leaves every byte before it as it is. */
export function addTomlServer({ command, args }: { command: string; args: string[] }): AddToSettings {
  return (text = '') => {
    const eol = lineEnding(text);
    const list = args.map((word) => JSON.stringify(word)).join(', ');
    const table = ['[mcp_servers.looksee]', `command = ${JSON.stringify(command)}`, `args = [${list}]`, ''].join(eol);
    const settings = readToml(text);
    if (!settings) return { refusal: 'It is not valid TOML.' };
    if (settings.mcp_servers?.looksee) return text.includes(table) ? { text } : { refusal: OWN_SERVER };
    const added = text + (text === '' ? '' : text.endsWith('\n') ? eol : eol + eol) + table;
    return readToml(added)
      ? { text: added }
      : { refusal: 'Its mcp_servers is an inline table, which no other table can add to.' };
  };
}
