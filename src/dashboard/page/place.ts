// Where the reader is lives after the # of the address, so Back, reload and bookmarks work.

import { type Signal, signal } from '@preact/signals';
import { withQuery } from './api.ts';

const read = (): URL => new URL(`/${location.hash.replace(/^#?\/*/, '')}`, location.origin);

export const place: Signal<URL> = signal(read());

addEventListener('hashchange', () => {
  place.value = read();
});

export interface Filter {
  agent: string;
  status: string;
  search: string;
}

export const taskLink = (id: string): string => `#/tasks/${id}`;
export const boardLink = (filter: Partial<Filter> = {}): string => `#${withQuery('/board', { ...filter })}`;

export const chosen = (name: string): string => place.value.searchParams.get(name) ?? '';

/** Typing, "more" and a period leave no trail in the browser's history. */
export function choose(values: Record<string, string>): void {
  const { pathname, searchParams } = place.value;
  history.replaceState(
    history.state,
    '',
    `#${withQuery(pathname, { ...Object.fromEntries(searchParams), ...values })}`,
  );
  place.value = read();
}
