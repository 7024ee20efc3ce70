import { z } from 'zod';
import { nonEmpty } from './target.ts';

const text = z.string().nullish();

export const failureCaseSchema = z.object({
  id: z.string().regex(/\S/, 'must not be empty').max(200),
  timestamp: z.union([z.string(), z.number()]).optional(),
  status: z.enum(['pending', 'processing', 'fixed', 'unfixable']).optional(),
  script: z.object({
    name: text,
    path: nonEmpty,
    repository: z.union([z.string(), z.object({ url: text, branch: text, commit: text })]).nullish(),
  }),
  failure: z.object({
    stepName: z.string(),
    checkpointName: text,
    error: z.object({ type: text, message: z.string(), stack: text }),
    sourceLocation: z
      .object({ file: z.string(), startLine: z.number().optional(), endLine: z.number().optional() })
      .nullish(),
    sourceCode: text,
    /** Paths from the case's folder or the project's, or the content itself; a screenshot in base64. */
    artifacts: z.object({ screenshot: text, dom: text, console: z.unknown().optional() }).nullish(),
    url: text,
    title: text,
  }),
});

/** A failure of a script, as Stepwright writes it. */
export type FailureCase = z.infer<typeof failureCaseSchema>;

/** What the page was like when it failed. */
export interface FailureArtifacts {
  screenshot?: Buffer;
  dom?: string;
  consoleLogs?: string;
}
