import { withoutListHint } from './words.ts';

const TOKEN_KEY: string = 'crewtab-token';

export class Failure extends Error {
  /** 0 if the server did not answer. */
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

/** Moves the link's token out of the address bar, into storage that only this origin can read. */
export async function keepToken(): Promise<void> {
  const token = new URLSearchParams(location.search).get('token');
  if (token === null) return;
  history.replaceState(history.state, '', `/${location.hash}`);
  // Every tab shares that storage, so an old link must not replace the token that works.
  const tried = await fetch('/', { method: 'HEAD', headers: { Authorization: `Bearer ${token}` } }).catch(() => null);
  if (tried?.ok) localStorage.setItem(TOKEN_KEY, token);
}

function warningsIn(headers: Headers): string[] {
  const texts = new URLSearchParams(headers.get('Crewtab-Warning-Texts') ?? '').getAll('text');
  const more = Number(headers.get('Crewtab-Warnings')) - texts.length;
  return more > 0 ? [...texts, `And ${more} more.`] : texts;
}

export async function request<T>(method: string, path: string, body?: object): Promise<[T, warnings: string[]]> {
  const headers = { Authorization: `Bearer ${localStorage.getItem(TOKEN_KEY)}`, 'Content-Type': 'application/json' };
  const response = await fetch(`/api${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Failure("The dashboard's server does not answer", 0);
  });
  const answer = await response.json();
  if (!response.ok) throw new Failure(withoutListHint(answer.error), response.status);
  return [answer, warningsIn(response.headers)];
}

export const get = async <T>(path: string): Promise<T> => (await request<T>('GET', path))[0];

export function withQuery(path: string, values: Record<string, string>): string {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value !== '')).toString();
  return query === '' ? path : `${path}?${query}`;
}
