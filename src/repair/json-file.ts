import fs from 'node:fs/promises';
import jsonc from 'jsonc-parser';
import type { z } from 'zod';
import { explainIssue, placeName } from '../config/problems.ts';
import { DefectError } from '../core/defect.ts';
import type { DefectCode } from '../core/defect-codes.ts';
import { LIMITS } from '../core/limits.ts';
import { readText, unlessMissing } from '../host/files.ts';

/** Reads a file that a user wrote, or throws what is wrong with it, and where. */
export async function readUserFile<Schema extends z.ZodType>(
  file: string,
  schema: Schema,
  { code, hint }: { code: DefectCode; hint: string },
): Promise<{ value: z.output<Schema>; raw: unknown }> {
  const refuse = (problem: string) => new DefectError(code, `${file}${problem}`, hint);
  const stats = await unlessMissing(fs.stat(file));
  if (!stats?.isFile()) throw refuse(stats ? ' is not a file.' : ' does not exist.');
  if (stats.size > LIMITS.failureCaseBytes.value) throw refuse(` is over ${LIMITS.failureCaseBytes.value} bytes.`);
  const text = (await readText(file)) ?? '';
  if (text.includes('\0')) throw refuse(' is not UTF-8 text (it may be UTF-16): save it as UTF-8.');
  const errors: jsonc.ParseError[] = [];
  const raw: unknown = jsonc.parse(text, errors, { allowTrailingComma: true });
  if (errors[0]) throw refuse(`:${text.slice(0, errors[0].offset).split('\n').length} is not valid JSON.`);
  const parsed = schema.safeParse(raw, { reportInput: true });
  if (parsed.success) return { value: parsed.data, raw };
  const problems = parsed.error.issues.slice(0, 5).map(explainIssue);
  throw refuse(
    `: ${problems.map(({ path, message }) => `${path.length ? placeName(path) : 'it'} ${message}`).join('; ')}.`,
  );
}
