import jsonc from 'jsonc-parser';
import type { Config } from '../core/config.ts';
import { DefectError } from '../core/defect.ts';
import { writeWhole } from '../host/files.ts';
import { jsonIndent, lineEnding, readEditable, splitByteOrderMark } from './editable-text.ts';
import type { JsonPath } from './problems.ts';
import type { Project } from './project.ts';
import { checkConfigText } from './read-config.ts';

export interface ConfigEdit {
  path: JsonPath;
  /** Undefined removes the key; an index of -1 appends. */
  value: unknown;
  /** Renames the key where it stands, before the value is set. */
  renameTo?: string;
}

export function applyEdit(text: string, { path, value, renameTo }: ConfigEdit): string {
  const node = jsonc.findNodeAtLocation(jsonc.parseTree(text, [], { allowTrailingComma: true }) as jsonc.Node, path);
  const key = node?.parent?.children?.[0];
  // A value that is replaced where it stands leaves the line, and its comments, as the user laid them out.
  if (node && key && value !== undefined) {
    const replace = ({ offset, length }: jsonc.Node, content: unknown) => ({
      offset,
      length,
      content: JSON.stringify(content),
    });
    return jsonc.applyEdits(text, [replace(node, value), ...(renameTo ? [replace(key, renameTo)] : [])]);
  }
  const indent = jsonIndent(text);
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length, eol: lineEnding(text) };
  const isArrayInsertion = path.at(-1) === -1;
  const [bare] = jsonc.modify(text, path, value, { isArrayInsertion });
  // The library would lay out anew the line after which a flow or a list is added.
  if (typeof value === 'object' && bare?.length === 0 && bare.content.startsWith(',')) {
    const key = bare.content.slice(1, -JSON.stringify(value).length);
    const margin = formattingOptions.eol + indent.repeat(path.length);
    const content = `,\n${key}${JSON.stringify(value, null, indent)}`.replaceAll('\n', margin);
    return jsonc.applyEdits(text, [{ ...bare, content }]);
  }
  return jsonc.applyEdits(text, jsonc.modify(text, path, value, { formattingOptions, isArrayInsertion }));
}

/**
 * Edits the configuration, keeping its comments. `plan` is given the file as it is now, because the user may have
 * edited it during the run.
 */
export async function editConfig(project: Project, plan: (current: Config) => ConfigEdit[]): Promise<void> {
  const [mark, text] = splitByteOrderMark((await readEditable(project.configFile)) ?? '{}\n');
  const { config } = checkConfigText(text, '');
  const edited = config && plan(config).reduce(applyEdit, text);
  if (edited === undefined || !checkConfigText(edited, '').config) {
    const message = 'The configuration was left as it is: it would not have been valid after the edit.';
    throw new DefectError('config_validation_failed', message, 'Make the edit by hand.');
  }
  if (edited !== text) await writeWhole(project.configFile, mark + edited);
}
