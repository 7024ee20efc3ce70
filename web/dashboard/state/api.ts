import { type Params, param, withParams } from './route.ts';

export interface Problem {
  /** 0 where no answer came. */
  status: number;
  message: string;
  hint: string;
}

export const apiAddress = (path: string, params: Params = {}): string =>
  withParams(`/api${path}`, { project: param('project'), key: param('key'), ...params });

/** Rejects with a `Problem`. */
export async function request(address: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(address, init).catch(() => {
    throw { status: 0, message: 'The dashboard does not answer.', hint: 'Is it still running?' } satisfies Problem;
  });
  if (response.ok) return response;
  const told = await response.json().catch(() => ({ message: `The answer was ${response.status}.`, hint: '' }));
  throw { status: response.status, ...told } satisfies Problem;
}

export async function post<Answer>(path: string, body: object = {}, params?: Params): Promise<Answer> {
  const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  return (await request(apiAddress(path, params), init)).json();
}
