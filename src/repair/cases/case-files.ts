import fs from 'node:fs/promises';
import path from 'node:path';
import jsonc from 'jsonc-parser';
import { lineEnding, readEditable, splitByteOrderMark } from '../../config/editable-text.ts';
import { DefectError } from '../../core/defect.ts';
import { type FailureArtifacts, type FailureCase, failureCaseSchema } from '../../core/failure-case.ts';
import { LIMITS } from '../../core/limits.ts';
import { swallow } from '../../host/debug-log.ts';
import { unlessMissing, writeWhole } from '../../host/files.ts';
import { readUserFile } from '../json-file.ts';

/** The files of a folder of failure cases, or the one file that was named. */
export async function listCaseFiles(source: string): Promise<string[]> {
  const stats = await unlessMissing(fs.stat(source));
  if (!stats)
    throw new DefectError('invalid_arguments', `${source} does not exist.`, 'Name a folder of failure cases.');
  if (stats.isFile()) return [source];
  const names = (await fs.readdir(source)).filter((name) => /^[^.].*\.json$/i.test(name));
  return names.sort().map((name) => path.join(source, name));
}

export async function readCase(file: string): Promise<FailureCase> {
  const hint = 'A failure case has "id", "script" and "failure": see docs/fix.md.';
  return (await readUserFile(file, failureCaseSchema, { code: 'invalid_arguments', hint })).value;
}

/** Sets the status, and leaves the rest of the file as it was written. */
export async function markCase(file: string, status: FailureCase['status']): Promise<void> {
  const whole = await readEditable(file);
  if (whole === undefined) return;
  const [mark, text] = splitByteOrderMark(whole);
  const formattingOptions = /"status"/.test(text)
    ? undefined
    : { insertSpaces: true, tabSize: 2, eol: lineEnding(text) };
  await writeWhole(file, mark + jsonc.applyEdits(text, jsonc.modify(text, ['status'], status, { formattingOptions })));
}

/** A case's artifacts. A case may come from anywhere, so only files within `folders` are read for it. */
export async function readArtifacts({ failure }: FailureCase, folders: string[]): Promise<FailureArtifacts> {
  const homes = await Promise.all(folders.map((folder) => fs.realpath(folder)));
  const fileAt = async (name: string): Promise<Buffer | undefined> => {
    for (const folder of homes) {
      const file = await fs.realpath(path.resolve(folder, name)).catch(swallow);
      if (!file || !homes.some((home) => file.startsWith(home + path.sep)) || path.basename(file).startsWith('.'))
        continue;
      const stats = await fs.stat(file);
      if (!stats.isFile()) continue;
      if (stats.size <= LIMITS.failureCaseBytes.value) return fs.readFile(file);
      throw new DefectError(
        'limit_exceeded',
        `${file} is over ${LIMITS.failureCaseBytes.value} bytes.`,
        'Leave it out.',
      );
    }
    return undefined;
  };
  const textOf = async (given: unknown) => {
    if (typeof given !== 'string') return given ? JSON.stringify(given) : undefined;
    return (await fileAt(given))?.toString() ?? given;
  };
  const { screenshot, dom, console: logs } = failure.artifacts ?? {};
  const inline = /^(?:data:image\/\w+;base64,)?((?:iVBOR|\/9j\/).*)/s.exec(screenshot ?? '')?.[1];
  return {
    screenshot: inline ? Buffer.from(inline, 'base64') : screenshot ? await fileAt(screenshot) : undefined,
    dom: await textOf(dom),
    consoleLogs: await textOf(logs),
  };
}
