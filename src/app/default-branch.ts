import { type GitContext, git } from '../host/git.ts';

export interface DefaultBranch {
  name: string;
  /** Its local and remote commits: either may be ahead of the other. */
  tips: string[];
}

export interface Branches {
  /** Absent on a detached HEAD. */
  current?: string;
  default?: DefaultBranch;
}

const REMOTE_ORDER = ['origin', 'upstream'];
const FORMAT = '--format=%(refname) %(objectname) %(symref) %(HEAD)';

export async function readBranches(context: GitContext): Promise<Branches> {
  const lines = (await git(context, 'for-each-ref', FORMAT, 'refs/heads', 'refs/remotes')).split('\n').filter(Boolean);
  const refs = lines.map((line) => {
    const [ref = '', commit = '', target = '', mark] = line.split(' ');
    const [, remote, name = ''] = /^refs\/(?:heads|remotes\/([^/]+))\/(.*)$/.exec(ref) ?? [];
    return { remote, name, commit, target, isCurrent: mark === '*' };
  });
  const known = REMOTE_ORDER.filter((name) => refs.some(({ remote }) => remote === name));
  // Other remotes are other people's forks, unless they are all that there is.
  const trusted = refs.filter(({ remote }) => !remote || known.length === 0 || known.includes(remote));
  const named = (name: string): DefaultBranch | undefined => {
    const tips = trusted.filter((ref) => ref.name === name).map(({ commit }) => commit);
    return tips.length > 0 ? { name, tips: [...new Set(tips)] } : undefined;
  };

  const remoteHead = trusted.find(({ name, target }) => name === 'HEAD' && target);
  const found =
    named(remoteHead?.target.split('/').slice(3).join('/') ?? '') ??
    named('main') ??
    named('master') ??
    named((await git(context, 'config', '--default=', 'init.defaultBranch')).trim()) ??
    named('trunk') ??
    named('develop');
  return { current: refs.find(({ isCurrent }) => isCurrent)?.name, default: found };
}
