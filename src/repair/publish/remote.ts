import { readBranches } from '../../app/default-branch.ts';
import { type GitContext, git } from '../../host/git.ts';
import { resolveNames } from '../../host/git-objects.ts';
import { gitAnswer, isAncestor } from '../commits.ts';

export interface Remote {
  name: string;
  /** `owner/repo`, if the address is on GitHub or on the host of the API. */
  repository?: string;
}

/** The remote of the current branch, else `origin`, else the only one. */
export async function findRemote(context: GitContext): Promise<Remote | undefined> {
  const names = (await gitAnswer(context, 'remote')).split('\n').filter(Boolean);
  const { current } = await readBranches(context);
  const own = await gitAnswer(context, 'config', '--default=', `branch.${current}.remote`);
  const name = [own, 'origin'].find((one) => names.includes(one)) ?? (names.length === 1 ? names[0] : undefined);
  if (!name) return undefined;
  const address = await gitAnswer(context, 'config', '--default=', `remote.${name}.url`);
  const [, host, repository] =
    /^(?:\w+:\/\/)?(?:[^@/]+@)?([^:/]+)(?::\d+)?[:/]([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(address) ?? [];
  const api = context.env.GITHUB_API_URL;
  const isGitHub = host === 'github.com' || (api && URL.canParse(api) && new URL(api).hostname === host);
  return { name, repository: isGitHub ? repository : undefined };
}

/** The remote's branches, each with whether it holds the commit. It asks the remote, and throws if that fails. */
export async function branchesHolding(
  context: GitContext,
  { name }: Remote,
  commit: string,
): Promise<Map<string, boolean>> {
  const lines = (await gitAnswer(context, 'ls-remote', '--heads', name)).split('\n').filter(Boolean);
  const heads = lines.map((line) => line.split('\trefs/heads/') as [tip: string, branch: string]);
  const known = await resolveNames(
    context,
    heads.map(([tip]) => `${tip}^{commit}`),
  );
  const tracking = await gitAnswer(
    context,
    'for-each-ref',
    '--format=%(refname)',
    '--contains',
    commit,
    `refs/remotes/${name}`,
  );
  const holding = new Map<string, boolean>();
  for (const [index, [tip, branch]] of heads.entries()) {
    // Of a branch that has moved on since the last fetch, only what was fetched is known.
    const contains = known[index]
      ? isAncestor(context, commit, tip)
      : tracking.split('\n').includes(`refs/remotes/${name}/${branch}`);
    holding.set(branch, await contains);
  }
  return holding;
}

/** The branch that a fix should be merged into. */
export async function baseBranchFor(context: GitContext, holding: Map<string, boolean>): Promise<string | undefined> {
  const { current, default: main } = await readBranches(context);
  const likeliest = [current, context.env.GITHUB_HEAD_REF, main?.name].flatMap((name) =>
    name && holding.has(name) ? name : [],
  );
  return [...likeliest, ...holding.keys()].find((name) => holding.get(name)) ?? likeliest[0];
}

/** Pushes that one ref, and never by force. */
export async function push(context: GitContext, { name }: Remote, commit: string, ref: string): Promise<void> {
  await git(context, 'push', '--no-follow-tags', '--recurse-submodules=no', name, `${commit}:${ref}`);
}
