import { z } from 'zod';
import { milliseconds } from './steps.ts';
import { nonEmpty } from './target.ts';

export const FIX_DEFAULTS = {
  /** The Agent SDK's name for its current Sonnet. */
  model: 'sonnet',
  maxTurns: 20,
  agentTimeoutMs: 300_000,
  maxBudgetUsd: 5,
  maxAttempts: 3,
  retries: 2,
  cooldownMs: 1000,
  validationTimeoutMs: 120_000,
} as const;

const retries = z.number().int().min(0).max(10);

export const agentSettingsSchema = z.object({
  model: nonEmpty.optional().describe('The Claude model; `sonnet` by default.'),
  maxTurns: z.number().int().min(1).max(1000).optional().describe('Turns of one attempt; 20 by default.'),
  timeout: milliseconds.optional().describe("The agent's time for one attempt, in ms; 300000 by default."),
  maxBudgetUsd: z.number().positive().optional().describe('US dollars for all attempts at one failure; 5 by default.'),
});

export const validationSettingsSchema = z.object({
  stepwrightPath: nonEmpty
    .optional()
    .describe("The command that runs a failure case's script, whose path goes last or in place of `{script}`."),
  timeout: milliseconds.optional().describe('The time for one run of it, in ms; 120000 by default.'),
  retries: retries.optional().describe('Another name for `fixing.maxRetriesPerAttempt`.'),
});

/** What a project's configuration can say. It holds no key or token. */
export const fixSettingsSchema = z.object({
  ai: agentSettingsSchema.optional().describe('The fixing agent.'),
  git: z
    .object({
      baseBranch: nonEmpty
        .optional()
        .describe('The branch that a pull request goes to; the one that failed by default.'),
      fixBranchPrefix: nonEmpty.optional().describe("What comes before the failure's id in the name of its branch."),
      commitAuthor: z
        .union([
          z.string().regex(/^[^<>]+<[^<>]+>$/, 'must read "Name <address>"'),
          z.object({ name: nonEmpty, email: nonEmpty }),
        ])
        .optional()
        .describe("The commit's author; git's own by default."),
    })
    .optional()
    .describe('The branch and its commit.'),
  github: z
    .object({
      owner: nonEmpty.optional().describe("The repository's owner; else from `GITHUB_REPOSITORY` or the remote."),
      repo: nonEmpty.optional().describe("The repository's name."),
      screens: z.boolean().optional().describe('`false` keeps screenshots out of the pull request and the remote.'),
    })
    .optional()
    .describe('The pull request.'),
  validation: validationSettingsSchema.optional().describe('How a script is run.'),
  fixing: z
    .object({
      maxAttempts: z.number().int().min(1).max(20).optional().describe('Attempts at one failure; 3 by default.'),
      maxRetriesPerAttempt: retries.optional().describe('More runs of a validation that fails; 2 by default.'),
      cooldownMs: z.number().min(0).max(3_600_000).optional().describe('The pause between attempts; 1000 by default.'),
    })
    .optional()
    .describe('The attempts.'),
});

export type FixSettings = z.infer<typeof fixSettingsSchema>;
export type AgentSettings = z.infer<typeof agentSettingsSchema>;
export type ValidationSettings = z.infer<typeof validationSettingsSchema>;

/** `over`'s settings, and `under`'s where it has none. */
export function mergeFixSettings(under: FixSettings = {}, over: FixSettings = {}): FixSettings {
  const given = (group: object = {}) => Object.entries(group).filter(([, value]) => value !== undefined);
  const groups = Object.keys(fixSettingsSchema.shape) as (keyof FixSettings)[];
  return Object.fromEntries(
    groups.map((key) => [key, Object.fromEntries([...given(under[key]), ...given(over[key])])]),
  );
}
