import { isDeepStrictEqual } from 'node:util';
import jsonc from 'jsonc-parser';
import { setJsonValue } from '../../editable-text.ts';
import { type AddToSettings, OWN_SERVER, type SettingsAddition } from './addition.ts';

const STOP_COMMAND = /looksee.*\bhook\s+stop\b/i;

function parse(text: string): jsonc.Node | undefined {
  const errors: jsonc.ParseError[] = [];
  const tree = jsonc.parseTree(text, errors, { allowTrailingComma: true });
  return errors.length === 0 && tree?.type === 'object' ? tree : undefined;
}

/** Readers of JSON take the last of two equal keys, and the editor takes the first. */
function repeats(node: jsonc.Node | undefined, key: string): boolean {
  return (node?.children ?? []).filter(({ children }) => children?.[0]?.value === key).length > 1;
}

/** Edits `section.key` of a JSON file. `edit` is given what is there now. */
function editing(
  section: string,
  key: string,
  edit: (text: string, found: unknown) => SettingsAddition,
): AddToSettings {
  return (before) => {
    const text = before?.trim() ? before : '{}\n';
    const tree = parse(text);
    if (!tree) return { refusal: 'It is not a valid JSON object.' };
    const parent = jsonc.findNodeAtLocation(tree, [section]);
    if (parent && parent.type !== 'object') return { refusal: `Its "${section}" is not an object.` };
    if (repeats(tree, section) || repeats(parent, key)) return { refusal: `It has "${section}" or "${key}" twice.` };
    const edited = edit(text, jsonc.parse(text)[section]?.[key]);
    return 'text' in edited && !parse(edited.text) ? { refusal: 'It would not be valid after the edit.' } : edited;
  };
}

export function addJsonServer(section: string, server: object): AddToSettings {
  return editing(section, 'looksee', (text, found) => {
    if (found === undefined) return { text: setJsonValue(text, [section, 'looksee'], server) };
    return isDeepStrictEqual(found, server) ? { text } : { refusal: OWN_SERVER };
  });
}

function runsStopHook(value: unknown): boolean {
  if (typeof value === 'string') return STOP_COMMAND.test(value);
  return typeof value === 'object' && value !== null && Object.values(value).some(runsStopHook);
}

export function addJsonHook(event: string, hook: object, version?: number): AddToSettings {
  return editing('hooks', event, (text, found) => {
    if (found !== undefined && !Array.isArray(found)) return { refusal: `Its "hooks.${event}" is not a list.` };
    if (runsStopHook(found)) return { text };
    const added = found ? setJsonValue(text, ['hooks', event, -1], hook) : setJsonValue(text, ['hooks', event], [hook]);
    return { text: version && !('version' in jsonc.parse(text)) ? setJsonValue(added, ['version'], version) : added };
  });
}
