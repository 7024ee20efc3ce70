import type { Change, Provenance } from '../core/change.ts';
import { swallow } from '../host/debug-log.ts';
import { type GitContext, git } from '../host/git.ts';
import { gitIn } from '../host/git-objects.ts';

/** The hash, then the subject, the people and the dates in git's usual spellings. */
const FORMAT = '%H%n%s%n%an%n%ae%n%cn%n%cI%n%ci%n%cD%n%cd%n%ct%n%cs%n%aI%n%ai%n%aD%n%ad%n%at%n%as';
/** They hold so many numbers that any would seem to come from them. */
const GENERATED = ['*lock.json', '*lock.yaml', '*.lock', '*.sum', '*.min.*', '*.map', '*.svg'];

async function readCommit(context: GitContext, commit: string) {
  const [log, ...names] = await Promise.all([
    git(context, 'log', '-1', '--no-show-signature', `--format=${FORMAT}`, commit),
    ...[['--tags', '--long'], ['--tags'], []].map((flags) => git(context, 'describe', '--always', ...flags, commit)),
  ]);
  const [hash = '', ...facts] = log.split('\n');
  return { hash, facts: [...names.map((name) => name.trim()), ...facts] };
}

/** `headFolder` is in the head's checkout, which alone has the commit that stands for a working tree. */
export async function readProvenance(
  outer: GitContext,
  { base, head }: Change,
  headFolder: string,
): Promise<Provenance> {
  if (!base) return { removed: '', added: '' };
  const context = gitIn(outer, headFolder);
  const paths = [':/', ...GENERATED.map((pattern) => `:(top,exclude)${pattern}`)];
  const marks = ['--output-indicator-old=<', '--output-indicator-new=>'];
  const patch = await git(context, 'diff-tree', '-r', '-M', '-U0', ...marks, base.tree, head.tree, '--', ...paths);
  const marked = (mark: string) =>
    patch
      .split('\n')
      .flatMap((line) => (line.startsWith(mark) ? line.slice(1) : []))
      .join('\n');
  const read = (commits: string[]) => Promise.all(commits.map((one) => readCommit(context, one))).catch(swallow);
  return {
    removed: marked('<'),
    added: marked('>'),
    commits: base.commit ? await read([base.commit, 'HEAD']) : undefined,
  };
}
