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
export const boardLink = (filter: Filter): string => `#${withQuery('/', { ...filter })}`;

/** Typing leaves no trail in the browser's history. */
export function setFilter(filter: Filter): void {
  history.replaceState(null, '', boardLink(filter));
  place.value = read();
}
