import type { Context, Environment } from '../core/context.ts';
import { swallow } from '../host/debug-log.ts';
import { readText } from '../host/files.ts';
import { git } from '../host/git.ts';
import { hashJson } from '../host/hash.ts';

const PAGE_SIZE = 100;
const MOST_PAGES = 50;
const REQUEST_MS = 15_000;
/** Who a workflow's own token writes as. That token may not ask. */
const WORKFLOW_AUTHOR = 'github-actions[bot]';

interface GitHubComment {
  id: number;
  body?: string;
  user?: { login?: string } | null;
}

export type GitHubRequest = (method: string, route: string, body?: object) => Promise<Response>;

export function gitHubClient({ env, signal }: Context): GitHubRequest {
  const api = (env.GITHUB_API_URL || 'https://api.github.com').replace(/\/+$/, '');
  const token = env.GITHUB_TOKEN?.trim();
  // `fetch` would quote a malformed header in its error.
  if (!token || /[^!-~]/.test(token)) throw new Error('GITHUB_TOKEN holds no token.');
  const headers = {
    accept: 'application/vnd.github+json',
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    'user-agent': 'looksee',
    'x-github-api-version': '2022-11-28',
  };
  return (method, route, body) =>
    fetch(api + route, {
      method,
      headers,
      body: body && JSON.stringify(body),
      signal: AbortSignal.any([signal, AbortSignal.timeout(REQUEST_MS)]),
    }).catch((error) => {
      throw new Error(`GitHub could not be reached (${error.cause?.code ?? error.name}).`);
    });
}

export async function readGitHubAnswer<Answer>(response: Response): Promise<Answer> {
  if (response.ok) return (await response.json()) as Answer;
  const why = [403, 404].includes(response.status)
    ? " The token needs `pull-requests: write`, which a fork's pull request never gets."
    : '';
  throw new Error(`GitHub answered ${response.status}.${why}`);
}

async function pullRequestNumber({ GITHUB_EVENT_PATH, GITHUB_REF = '' }: Environment): Promise<number> {
  const event = await readText(GITHUB_EVENT_PATH ?? '')
    .then((text) => JSON.parse(text ?? ''))
    .catch(swallow);
  const named = event?.pull_request?.number ?? (event?.issue?.pull_request && event.issue.number);
  const number = Number(named ?? /^refs\/pull\/(\d+)\//.exec(GITHUB_REF)?.[1]);
  if (Number.isInteger(number) && number > 0) return number;
  throw new Error('Neither GITHUB_EVENT_PATH nor GITHUB_REF names a pull request.');
}

async function ownLogin(send: GitHubRequest): Promise<string> {
  const response = await send('GET', '/user');
  if ([403, 404].includes(response.status)) return WORKFLOW_AUTHOR;
  return (await readGitHubAnswer<{ login?: string }>(response)).login ?? WORKFLOW_AUTHOR;
}

async function findComment(send: GitHubRequest, route: string, marker: string): Promise<GitHubComment | undefined> {
  const login = await ownLogin(send);
  for (let page = 1; page <= MOST_PAGES; page++) {
    const response = await send('GET', `${route}?per_page=${PAGE_SIZE}&page=${page}`);
    const comments = await readGitHubAnswer<GitHubComment[]>(response);
    const own = comments.find(({ user, body }) => user?.login === login && body?.startsWith(marker));
    if (own || !response.headers.get('link')?.includes('rel="next"')) return own;
  }
  throw new Error('The pull request has too many comments to search.');
}

/** Writes the report to the project's one comment on the pull request. It throws an error that says why it cannot. */
export async function keepComment(context: Context, report: string): Promise<void> {
  const repository = context.env.GITHUB_REPOSITORY ?? '';
  if (!/^[\w.-]+\/[\w.-]+$/.test(repository)) throw new Error('GITHUB_REPOSITORY names no repository.');
  const send = gitHubClient(context);
  const issues = `/repos/${repository}/issues`;
  const route = `${issues}/${await pullRequestNumber(context.env)}/comments`;
  // Each app of a repository has a comment of its own.
  const folder = (await git(context, 'rev-parse', '--show-prefix').catch(() => '')).trim();
  const marker = `<!-- looksee verify${folder && ` ${hashJson(folder)}`} -->`;
  const body = { body: `${marker}\n${report}` };
  const own = await findComment(send, route, marker);
  const edited = own && (await send('PATCH', `${issues}/comments/${own.id}`, body));
  // The comment may have been deleted since it was listed.
  await readGitHubAnswer(edited && edited.status !== 404 ? edited : await send('POST', route, body));
}
