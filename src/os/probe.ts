/** What `doctor` learns by trying one thing: a runner, a token, a repository. */
export interface Probe {
  ok: boolean;
  detail: string;
  mend: string | null;
}

export const pass = (detail: string): Probe => ({ ok: true, detail, mend: null });
export const fail = (detail: string, mend: string): Probe => ({ ok: false, detail, mend });
