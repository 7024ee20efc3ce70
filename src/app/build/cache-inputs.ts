import path from 'node:path';
import { readText } from '../../host/files.ts';
import { type GitContext, git } from '../../host/git.ts';
import { gitIn, records } from '../../host/git-objects.ts';

const MODULE = /\.(?:[cm]?[jt]sx?|s?css)$/;
const SETTINGS = /(?:^|\/)\.[^/]+$|\.config\.\w+$/;
const RELATIVE_PATH = /(?<=["'])\.\.?\/[^"'\n]+/g;
const BABEL_SETTINGS = /(?:^|\/)(?:\.babelrc|babel\.config)\b/;
const NEXT_SETTINGS = /(?:^|\/)next\.config\./;
/** These may read any module, and not tell the bundler. */
const PLUG_IN = /remark|rehype|recma|[-/]loader\b|\bloaders:|swcPlugins/i;

const withoutEnding = (file: string): string => file.replace(MODULE, '').replace(/\/index$/, '');

/** The files of one `kind`, and the modules that they import, however indirectly. */
async function withImports(root: string, files: string[], kind: RegExp): Promise<Map<string, string>> {
  const modules = new Map(files.flatMap((file) => (MODULE.test(file) ? [[withoutEnding(file), file]] : [])));
  const [open, texts] = [new Set(files.filter((file) => kind.test(file))), new Map<string, string>()];
  for (const file of open) {
    // A submodule's name may start with a dot too.
    texts.set(file, (await readText(path.join(root, file)).catch(() => '')) ?? '');
    for (const given of texts.get(file)?.match(RELATIVE_PATH) ?? []) {
      const imported = modules.get(withoutEnding(path.join(path.dirname(file), given)));
      if (imported) open.add(imported);
    }
  }
  return texts;
}

export interface CacheInputs {
  /** The folders of the Next apps, from the checkout's root. */
  apps: string[];
  /** Git's entries for all but the modules, whose edits a bundler notices by itself. */
  unwatched: string[];
}

/** What a build's cache depends on. Undefined if the checkout has none that could be trusted. */
export async function cacheInputs(context: GitContext, root: string): Promise<CacheInputs | undefined> {
  const listed = records(await git(gitIn(context, root), 'ls-files', '-z', '--stage'));
  const entries = new Map(listed.map((line) => [line.slice(line.indexOf('\t') + 1), line]));
  const [files, apps] = [[...entries.keys()], [] as string[]];
  for (const file of files.filter((one) => path.basename(one) === 'package.json'))
    if (/"next"\s*:/.test((await readText(path.join(root, file))) ?? '')) apps.push(path.dirname(file));
  if (apps.length === 0 || files.some((file) => BABEL_SETTINGS.test(file))) return undefined;
  const nextSettings = await withImports(root, files, NEXT_SETTINGS);
  if ([...nextSettings.values()].some((text) => PLUG_IN.test(text))) return undefined;
  const settings = await withImports(root, files, SETTINGS);
  return {
    apps,
    unwatched: [...entries].flatMap(([file, line]) => (MODULE.test(file) && !settings.has(file) ? [] : line)),
  };
}
