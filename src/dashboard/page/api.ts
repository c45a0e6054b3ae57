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

export async function request<T>(method: string, path: string, body?: object, signal?: AbortSignal): Promise<T> {
  const headers = { Authorization: `Bearer ${localStorage.getItem(TOKEN_KEY)}`, 'Content-Type': 'application/json' };
  const response = await fetch(`/api${path}`, { method, headers, signal, body: JSON.stringify(body) }).catch(() => {
    throw new Failure("The dashboard's server does not answer", 0);
  });
  const answer = await response.json();
  if (!response.ok) throw new Failure(answer.error, response.status);
  return answer;
}

export function withQuery(path: string, values: Record<string, string>): string {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value !== '')).toString();
  return query === '' ? path : `${path}?${query}`;
}
