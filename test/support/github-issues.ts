// The issues of the GitHub on loopback, with their events, edits and ETags. Each change is a second after the last.
import { hash } from 'node:crypto';

export function scriptedIssues(page) {
  const all = [];
  let clock = Date.parse('2026-01-01T00:00:00Z');
  let ids = 9000;
  const touch = (issue) => {
    clock += 1000;
    issue.updated_at = new Date(clock).toISOString().replace('.000', '');
    return issue.updated_at;
  };
  const shown = ({ said, events, edits, deleted, ...issue }) => issue;

  function open(login: string, title: string, body: string | null = null, more = {}) {
    const number = 100 + all.length;
    const html_url = `https://github.example/acme/site/issues/${number}`;
    const own = { said: [], events: [], edits: [], deleted: false };
    const issue = {
      id: ids++,
      node_id: `I_${number}`,
      number,
      html_url,
      state: 'open',
      title,
      body,
      user: { login },
      labels: [],
      ...own,
      ...more,
    };
    const happen = (event: string, who: string, rest = {}) => {
      issue.events.push({ event, actor: { login: who }, created_at: touch(issue), ...rest });
      return handle;
    };
    const handle = {
      issue,
      label(who: string, name = 'crewtab') {
        issue.labels.push({ name });
        return happen('labeled', who, { label: { name } });
      },
      unlabel(who: string, name = 'crewtab') {
        issue.labels = issue.labels.filter((label) => label.name !== name);
        return happen('unlabeled', who, { label: { name } });
      },
      close(who: string) {
        issue.state = 'closed';
        return happen('closed', who);
      },
      rename(who: string, to: string) {
        issue.title = to;
        return happen('renamed', who);
      },
      /** REST has no event for it. */
      edit(text: string, who = login) {
        issue.body = text;
        issue.edits.unshift({ editedAt: touch(issue), editor: { login: who } });
        return handle;
      },
      say(who: string, text: string) {
        issue.said.push({ id: ids++, user: { login: who }, body: text, updated_at: touch(issue) });
        return handle;
      },
    };
    touch(issue);
    all.push(handle);
    return handle;
  }

  function list(url: URL, known: string) {
    const { state, labels, sort } = Object.fromEntries(url.searchParams);
    const listed = all
      .map(({ issue }) => issue)
      .filter((issue) => !issue.deleted && !issue.movedTo && (state === 'all' || issue.state === 'open'))
      .filter((issue) => !labels || issue.labels.some(({ name }) => name.toLowerCase() === labels.toLowerCase()));
    if (sort === 'updated') listed.sort((a, b) => b.updated_at.localeCompare(a.updated_at));
    const [status, items, headers] = page(url, listed.map(shown));
    const etag = `W/"${hash('sha1', JSON.stringify(items))}"`;
    return etag === known ? [304, undefined, { etag }] : [status, items, { ...headers, etag }];
  }

  /** Null for a request that is about no issue of these. */
  function answer(method: string, url: URL, body: string, known: string) {
    if (url.pathname.endsWith('/issues')) return list(url, known);
    const [, comment, number, part] = /\/issues\/(?:comments\/(\d+)|(\d+)(?:\/(\w+))?)$/.exec(url.pathname) ?? [];
    const handle = all.find(({ issue }) => issue.number === +number || issue.said.some(({ id }) => id === +comment));
    if (!handle) return null;
    const { issue } = handle;
    if (issue.deleted) return [410, { message: 'This issue was deleted' }];
    // GitHub redirects to the new issue.
    if (issue.movedTo) return part ? [404, {}] : [200, { ...shown(issue), ...issue.movedTo }];
    if (method === 'GET') return part ? page(url, part === 'events' ? issue.events : issue.said) : [200, shown(issue)];
    const sent = JSON.parse(body);
    if (comment)
      Object.assign(
        issue.said.find(({ id }) => id === +comment),
        { ...sent, updated_at: touch(issue) },
      );
    else if (part) handle.say('bot', sent.body);
    else if (sent.state === 'closed') handle.close('bot');
    else if (sent.state === 'open') Object.assign(issue, { state: 'open', updated_at: touch(issue) });
    return [200, {}];
  }

  return { all, open, answer };
}
