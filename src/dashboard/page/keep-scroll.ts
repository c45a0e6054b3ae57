// The browser restores a position before the page has its data, when there is nothing to scroll. So it is done here.

/** A name for this entry of the tab's history. */
function entryKey(): string {
  if (typeof history.state !== 'string') history.replaceState(`scroll ${Math.random()}`, '');
  return history.state;
}

export function keepScroll(): void {
  let key = '';
  /** Sought whenever the page grows, until the reader scrolls. */
  let wanted: number | null = null;
  let reached = { top: 0, height: 0 };
  const seek = (): void => {
    if (wanted === null) return;
    scrollTo(0, wanted);
    reached = { top: scrollY, height: document.body.scrollHeight };
  };
  const arrive = (): void => {
    key = entryKey();
    wanted = Number(sessionStorage.getItem(key));
    seek();
  };
  history.scrollRestoration = 'manual';
  addEventListener('hashchange', arrive);
  addEventListener('scroll', () => {
    if (key !== history.state) return;
    // The browser scrolls by itself too, when the page grows above the window or shrinks.
    const isReaders = scrollY !== reached.top && document.body.scrollHeight === reached.height;
    if (wanted !== null && !isReaders) return;
    wanted = null;
    sessionStorage.setItem(key, String(scrollY));
  });
  new ResizeObserver(seek).observe(document.body);
  arrive();
}
