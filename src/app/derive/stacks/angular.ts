import path from 'node:path';
import { z } from 'zod';
import { readJsonFile } from '../folder.ts';

const folders = z.object({ base: z.string(), browser: z.string().optional(), server: z.string().optional() });
const options = z.object({
  outputPath: z.union([z.string().transform((base): z.infer<typeof folders> => ({ base })), folders]).optional(),
  outputMode: z.string().optional(),
  ssr: z.unknown().optional(),
});
const targets = z.object({ build: z.object({ builder: z.string(), options: options.optional() }).optional() });
const workspaceSchema = z.object({
  projects: z.record(
    z.string(),
    z.object({ projectType: z.string().optional(), architect: targets.optional(), targets: targets.optional() }),
  ),
});

/** Where `ng build` puts the first application of `angular.json`; undefined if there is none. */
export async function angularOutput(folder: string): Promise<{ browser: string; server?: string } | undefined> {
  const projects = workspaceSchema.safeParse(await readJsonFile(folder, 'angular.json')).data?.projects ?? {};
  const [name, project] = Object.entries(projects).find(([, { projectType }]) => projectType !== 'library') ?? [];
  if (!project) return undefined;
  const build = (project.architect ?? project.targets)?.build;
  const { base = `dist/${name}`, browser = 'browser', server = 'server' } = build?.options?.outputPath ?? {};
  if (!build?.builder.endsWith(':application')) return { browser: base };
  const hasServer = Boolean(build.options?.ssr) && build.options?.outputMode !== 'static';
  return {
    browser: path.posix.join(base, browser),
    server: hasServer ? path.posix.join(base, server, 'server.mjs') : undefined,
  };
}
