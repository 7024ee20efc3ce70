import { z } from 'zod';
import { readJsonFile } from './folder.ts';

const texts = z.record(z.string(), z.string().catch('')).catch({});
const patterns = z.array(z.string());
/** A field of the wrong shape counts as missing, and the rest of the file is still read. */
const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const tool = z.object({ name: z.string(), version: z.string().optional() });

/** A proof's fingerprint is made of these fields, so a change to any of them ends the proof. */
const manifestSchema = z.object({
  name: lenient(z.string()),
  main: lenient(z.string()),
  packageManager: lenient(z.string()),
  scripts: texts,
  dependencies: texts,
  devDependencies: texts,
  workspaces: z.union([patterns, z.object({ packages: patterns }).transform(({ packages }) => packages)]).catch([]),
});

const otherFieldsSchema = z.object({
  version: lenient(z.string()),
  devEngines: lenient(z.object({ packageManager: z.union([tool, z.array(tool)]) })),
  engines: lenient(z.object({ node: z.string() })),
  volta: lenient(z.object({ node: z.string() })),
  prisma: lenient(z.object({ seed: z.string() })),
});

export type Manifest = z.infer<typeof manifestSchema>;

export interface Package {
  folder: string;
  manifest: Manifest;
}

export async function readPackage(folder: string): Promise<Package | undefined> {
  const manifest = manifestSchema.safeParse(await readJsonFile(folder, 'package.json')).data;
  return manifest && { folder, manifest };
}

/** An empty one where the folder has no package. */
export async function readManifest(folder: string): Promise<Manifest> {
  return (await readPackage(folder))?.manifest ?? manifestSchema.parse({});
}

/** What else Looksee reads of a `package.json`, which proofs do not depend on. */
export async function readOtherFields(folder: string): Promise<z.infer<typeof otherFieldsSchema>> {
  return otherFieldsSchema.safeParse(await readJsonFile(folder, 'package.json')).data ?? {};
}

export function dependenciesOf({ manifest }: Package): Record<string, string> {
  return { ...manifest.devDependencies, ...manifest.dependencies };
}
