import { z } from 'zod';
import { DefectError } from '../core/defect.ts';

export const ACCEPTANCES_NAME = 'looksee.accepted.json';
const FORMAT_VERSION = 1;
const MOST_KEPT = 500;

const acceptanceSchema = z.looseObject({
  code: z.string(),
  flow: z.string().optional(),
  viewport: z.string().optional(),
  summary: z.string(),
  /** Stands for the change as it was seen. */
  digest: z.string(),
  /** Stands for the edit to the source, because another machine draws the same page with other pixels. */
  source: z.string().optional(),
});

const fileSchema = z.looseObject({ formatVersion: z.literal(FORMAT_VERSION), acceptances: z.array(acceptanceSchema) });

export type Acceptance = z.infer<typeof acceptanceSchema>;

export async function parseAcceptances(text: string | undefined): Promise<Acceptance[]> {
  if (text === undefined) return [];
  const { default: jsonc } = await import('jsonc-parser');
  const errors: never[] = [];
  const parsed = fileSchema.safeParse(jsonc.parse(text, errors, { allowTrailingComma: true }));
  if (parsed.success && errors.length === 0) return parsed.data.acceptances;
  throw new DefectError(
    'config_validation_failed',
    `${ACCEPTANCES_NAME} cannot be read: it is not valid JSON of format ${FORMAT_VERSION}.`,
    'Resolve any merge conflict in it, or restore it from git.',
  );
}

/** The file's text. The oldest acceptances go first: their changes have long been merged. */
export function formatAcceptances(acceptances: Acceptance[]): string {
  return `${JSON.stringify({ formatVersion: FORMAT_VERSION, acceptances: acceptances.slice(-MOST_KEPT) }, null, 2)}\n`;
}
