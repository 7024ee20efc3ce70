import { z } from 'zod';
import { readJsonFile } from './folder.ts';

const texts = z.record(z.string(), z.string().catch('')).catch({});
const patterns = z.array(z.string());

const manifestSchema = z.object({
  name: z.string().optional().catch(undefined),
  main: z.string().optional().catch(undefined),
  packageManager: z.string().optional().catch(undefined),
  scripts: texts,
  dependencies: texts,
  devDependencies: texts,
  workspaces: z.union([patterns, z.object({ packages: patterns }).transform(({ packages }) => packages)]).catch([]),
});

export type Manifest = z.infer<typeof manifestSchema>;

export const NO_MANIFEST: Manifest = manifestSchema.parse({});

export interface Package {
  folder: string;
  manifest: Manifest;
}

export async function readPackage(folder: string): Promise<Package | undefined> {
  const manifest = manifestSchema.safeParse(await readJsonFile(folder, 'package.json')).data;
  return manifest && { folder, manifest };
}

export function dependenciesOf({ manifest }: Package): Record<string, string> {
  return { ...manifest.devDependencies, ...manifest.dependencies };
}
