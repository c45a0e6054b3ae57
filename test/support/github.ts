// GitHub on loopback. The emulator holds pull requests and reviews, and a bare repository the commits. The server in
// front joins the two, and adds what the emulator lacks: git and LFS over HTTP, CI on real commits, a branch's
// protection and merge queue, issues, small pages and refusals. The token is an admin's.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { createEmulator } from '../tools/node_modules/emulate/dist/api.js';
import { scriptedIssues } from './github-issues.ts';
import { git, scratch } from './scratch.ts';

export const TOKEN = 'made-up-github-token';
const REPO = '/repos/acme/site';
/** `triager` may give labels, and is a MEMBER of the organisation, but cannot write. */
const PERMISSIONS = { acme: 'admin', bot: 'admin', dev: 'write', triager: 'read', stranger: 'read' };
const REFUSE_MISSING_LFS = `#!/bin/sh
while read old new ref; do
  for oid in $(git grep -h '^oid sha256:' $new 2>/dev/null | cut -d: -f2); do
    [ -e "uploads/$oid" ] || { echo "GH008: Your push referenced an unknown Git LFS object"; exit 1; }
  done
done
`;

export async function startGitHub() {
  const seed = {
    tokens: { [TOKEN]: { login: 'bot' }, person: { login: 'acme' }, stranger: { login: 'stranger' } },
    github: {
      users: ['acme', 'bot', 'stranger'].map((login) => ({ login })),
      repos: [{ owner: 'acme', name: 'site', auto_init: true }],
    },
  };
  const emulator = await createEmulator({ service: 'github', hostname: '127.0.0.1', port: 0, seed });
  const ask = (token: string, method: string, path: string, body?: string) =>
    fetch(`http://127.0.0.1:${new URL(emulator.url).port}${path}`, {
      method,
      headers: { authorization: `token ${token}`, 'content-type': 'application/json' },
      body: body || undefined,
    });
  const as = async (token: string, method: string, path: string, body?: unknown) =>
    (await ask(token, method, REPO + path, body && JSON.stringify(body))).json().catch(() => null);
  for (const login of ['bot', 'stranger']) await as('person', 'PUT', `/collaborators/${login}`, { permission: 'push' });

  const folder = scratch();
  const bare = join(folder, 'site.git');
  git(folder, 'init', '--bare', '-b', 'main', bare);
  for (const setting of ['user.name=GitHub', 'user.email=github@example.com', 'http.receivepack=true'])
    git(bare, 'config', ...setting.split('='));
  mkdirSync(join(bare, 'uploads'));
  mkdirSync(join(bare, 'hooks'), { recursive: true });
  writeFileSync(join(bare, 'hooks/pre-receive'), REFUSE_MISSING_LFS, { mode: 0o755 });
  const issues = scriptedIssues(page);
  const state = {
    /** Check runs and statuses for a commit. */
    runs: (_commit: string) => [],
    statuses: (_commit: string) => [],
    workflows: (_commit: string) => [],
    /** A job's log, by its ID. */
    logs: {},
    lineComments: [],
    protection: { approval: false, upToDate: false, signatures: false, queue: false, linear: false },
    /** Rules of rulesets, and whether the token's user is exempt from them. */
    rules: [],
    isExempt: false,
    /** Whether each conversation is resolved, which the branch requires. */
    threads: [] as boolean[],
    /** The code owners who were asked for a review, and whether that request stands. */
    owners: [] as boolean[],
    /** The heads in the merge queue, and the last removal from it, by a pull request's number. */
    queue: new Map(),
    removals: new Map(),
    /** Answers the next API request in place of GitHub. */
    refusal: null,
    requests: [] as string[],
  };

  const mergeCommits = new Map();
  function withRealHead({ merge_commit_sha, ...pull }) {
    const ref = `refs/pull/${pull.number}/head`;
    if (pull.state === 'open') git(bare, 'update-ref', ref, `refs/heads/${pull.head.ref}`);
    return { ...pull, head: { ...pull.head, sha: git(bare, 'rev-parse', ref) } };
  }

  const reviewDecision = async (number) => {
    if (!state.protection.approval) return null;
    const reviews = await as('person', 'GET', `/pulls/${number}/reviews`);
    return reviews.some((review) => review.state === 'APPROVED') ? 'APPROVED' : 'REVIEW_REQUIRED';
  };
  const isBehind = (head: string) => state.protection.upToDate && git(bare, 'rev-list', 'main', `^${head}`) !== '';

  const asked = new Set();
  async function mergeableState({ number, head: { sha } }) {
    const question = `${number} ${sha}`;
    if (!asked.has(question)) return asked.add(question) && 'unknown';
    if (isBehind(sha)) return 'behind';
    const isUnsigned = state.protection.signatures && !git(bare, 'cat-file', 'commit', sha).includes('\ngpgsig');
    const lacks = isUnsigned || state.threads.includes(false) || (await reviewDecision(number)) === 'REVIEW_REQUIRED';
    return (lacks || state.protection.queue) && !state.isExempt ? 'blocked' : 'clean';
  }

  async function graph({ query, variables: { id, head } }) {
    if (query.includes('lastEditedAt')) {
      const nodes = issues.all.find(({ issue }) => issue.node_id === id).issue.edits;
      const userContentEdits = { pageInfo: { hasNextPage: false }, nodes };
      return { data: { node: { lastEditedAt: nodes[0]?.editedAt ?? null, userContentEdits } } };
    }
    const pull = withRealHead((await as('person', 'GET', '/pulls?state=all')).find(({ node_id }) => node_id === id));
    const { number } = pull;
    if (query.includes('enqueuePullRequest')) {
      if (head !== pull.head.sha)
        return { errors: [{ type: 'UNPROCESSABLE', message: 'Expected head oid does not match' }] };
      state.queue.set(number, head);
    }
    if (query.includes('dequeuePullRequest')) state.queue.delete(number);
    const node = {
      merged: Boolean(pull.merged_at),
      mergeCommit: mergeCommits.get(number) ?? null,
      reviewDecision: await reviewDecision(number),
      isMergeQueueEnabled: state.protection.queue,
      isInMergeQueue: state.queue.has(number),
      reviewThreads: { nodes: state.threads.map((isResolved) => ({ isResolved })) },
      reviewRequests: { nodes: state.owners.filter(Boolean).map(() => ({ asCodeOwner: true })) },
      everRequested: { nodes: state.owners.map(() => ({})) },
      timelineItems: { nodes: [state.removals.get(number) ?? []].flat() },
    };
    return { data: { node } };
  }

  /** Each commit anew, with its author and message. */
  function rebase(head: string) {
    let tip = git(bare, 'rev-parse', 'main');
    for (const commit of git(bare, 'rev-list', '--reverse', head, '^main').split('\n')) {
      const [author, message] = git(bare, 'log', '-1', '--date=raw', '--format=%an <%ae> %ad%x00%B', commit).split(
        '\0',
      );
      const tree = git(bare, 'merge-tree', '--write-tree', 'main', commit);
      const input = `tree ${tree}\nparent ${tip}\nauthor ${author}\ncommitter GitHub <github@example.com> 1 +0000\n\n${message}\n`;
      tip = String(execFileSync('git', ['hash-object', '-w', '-t', 'commit', '--stdin'], { cwd: bare, input })).trim();
    }
    return tip;
  }

  /** It lets an admin past every rule of the branch but to be up to date. */
  async function merge(token: string, number: string | number, { sha = '', merge_method = 'merge' } = {}) {
    const { head, body } = withRealHead(await as(token, 'GET', `/pulls/${number}`));
    if (sha && sha !== head.sha) return [409, { message: 'Head branch was modified' }];
    if (isBehind(head.sha)) return [405, { message: 'Required status check "tests" is expected.' }];
    if (merge_method === 'rebase' && git(bare, 'rev-list', '--merges', head.sha, '^main'))
      return [405, { message: "This branch can't be rebased" }];
    const answer = await as(token, 'PUT', `/pulls/${number}/merge`, { merge_method });
    if (!answer.merged) return [405, answer];
    const parents = merge_method === 'merge' ? ['-p', 'main', '-p', head.sha] : ['-p', 'main'];
    const tree = git(bare, 'merge-tree', '--write-tree', 'main', head.sha);
    const merged =
      merge_method === 'rebase' ? rebase(head.sha) : git(bare, 'commit-tree', tree, ...parents, '-m', `Pull ${number}`);
    git(bare, 'update-ref', 'refs/heads/main', merged);
    mergeCommits.set(Number(number), { oid: merged });
    const closed = Number(/^Closes #(\d+)$/m.exec(body)?.[1]);
    issues.all.find(({ issue }) => issue.number === closed)?.close('bot');
    state.queue.delete(Number(number));
    return [200, { ...answer, sha: git(bare, 'rev-parse', 'main') }];
  }

  function page(url: URL, items: unknown[], wrap = (some: unknown[]): unknown => some) {
    const at = Number(url.searchParams.get('page') ?? 1);
    url.searchParams.set('page', String(at + 1));
    return [200, wrap(items.slice(at * 2 - 2, at * 2)), at * 2 < items.length ? { link: `<${url}>; rel="next"` } : {}];
  }

  async function api(method: string, url: URL, token: string, body: string, etag: string) {
    const path = url.pathname.replace(REPO, '');
    state.requests.push(`${method} ${path}`);
    if (state.refusal) return state.refusal;
    if (token !== TOKEN) return [401, { message: 'Bad credentials' }];
    const [, commit, kind] = /commits\/(\w+)\/(check-runs|statuses)$/.exec(url.pathname) ?? [];
    if (kind === 'statuses') return page(url, state.statuses(commit));
    const counted = (key: string, items) => page(url, items, (some) => ({ total_count: items.length, [key]: some }));
    if (kind)
      return counted(
        'check_runs',
        state.runs(commit).map((run, id) => ({ id, app: { slug: 'github-actions' }, ...run })),
      );
    if (path === '/actions/runs') return counted('workflow_runs', state.workflows(url.searchParams.get('head_sha')));
    const job = /^\/actions\/jobs\/(\d+)\/logs$/.exec(path)?.[1];
    if (job) return job in state.logs ? [302, undefined, { location: `${url.origin}/storage/${job}` }] : [404, {}];
    const login = /^\/collaborators\/(.+)\/permission$/.exec(path)?.[1];
    if (login) return login in PERMISSIONS ? [200, { permission: PERMISSIONS[login] }] : [404, {}];
    if (path.startsWith('/rules/'))
      return page(url, state.protection.signatures ? [{ type: 'required_signatures' }] : state.rules);
    if (path === '/rulesets/1') return [200, { current_user_can_bypass: state.isExempt ? 'exempt' : 'never' }];
    if (path === '/branches/main/protection')
      return [200, { required_linear_history: { enabled: state.protection.linear } }];
    if (path === '/branches/main') return [200, { commit: { sha: git(bare, 'rev-parse', 'main') } }];
    if (/^\/pulls\/\d+\/comments$/.test(path)) return page(url, state.lineComments);
    if (path === '/graphql') return [200, await graph(JSON.parse(body))];
    const ofIssue = issues.answer(method, url, body, etag);
    if (ofIssue) return ofIssue;
    const merging = /pulls\/(\d+)\/merge$/.exec(url.pathname)?.[1];
    if (merging) return merge(token, merging, JSON.parse(body));
    if (/"event":"(APPROVE|REQUEST_CHANGES)"/.test(body))
      return [422, { message: 'Can not approve your own pull request' }];
    const isList = method === 'GET' && url.pathname.endsWith('/reviews');
    const answer = await ask(token, method, url.pathname + (isList ? '?per_page=100' : url.search), body);
    const data = await answer.json();
    if (isList)
      return page(
        url,
        data.map((review) => ({ ...review, author_association: 'MEMBER' })),
      );
    if (data.head && method === 'GET') data.mergeable_state = await mergeableState(withRealHead(data));
    return [
      answer.status,
      data.head ? withRealHead(data) : url.pathname.endsWith('/pulls') && answer.ok ? data.map(withRealHead) : data,
    ];
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const { authorization = '', 'content-type': type = '', 'content-encoding': encoding = '' } = request.headers;
    const input = await buffer(request);
    const [, place, name] = url.pathname.split('/');
    if (place === 'storage') response.writeHead(200, { 'content-type': 'text/plain' }).end(state.logs[name]);
    else if (place === 'downloads') response.end(readFileSync(join(bare, 'uploads', name)));
    else if (place === 'uploads') {
      writeFileSync(join(bare, 'uploads', name), input);
      response.end();
    } else if (place !== 'site.git') {
      const [status, data, headers] = await api(
        request.method,
        url,
        authorization.split(' ')[1],
        String(input),
        request.headers['if-none-match'],
      );
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(data));
    } else if (authorization !== `Basic ${btoa(`x-access-token:${TOKEN}`)}`) {
      response.writeHead(401, { 'www-authenticate': 'Basic realm="GitHub"' }).end();
    } else if (url.pathname.includes('/info/lfs/')) {
      const { operation, objects: wanted = [] } = JSON.parse(String(input));
      const actions = ({ oid }) =>
        operation === 'upload' && existsSync(join(bare, 'uploads', oid))
          ? undefined
          : { [operation]: { href: `${url.origin}/${operation}s/${oid}` } };
      const objects = wanted.map((object) => ({ ...object, actions: actions(object) }));
      response.writeHead(200, { 'content-type': 'application/vnd.git-lfs+json' }).end(JSON.stringify({ objects }));
    } else {
      const cgi = {
        REQUEST_METHOD: request.method,
        PATH_INFO: url.pathname,
        QUERY_STRING: url.search.slice(1),
        CONTENT_TYPE: type,
        HTTP_CONTENT_ENCODING: encoding,
      };
      const env = { ...cgi, PATH: process.env.PATH, GIT_PROJECT_ROOT: folder, GIT_HTTP_EXPORT_ALL: '1' };
      const output = execFileSync('git', ['http-backend'], { env, input });
      const end = output.indexOf('\r\n\r\n');
      response.writeHead(200, String(output.subarray(0, end)).split(/\r\n|: /)).end(output.subarray(end + 4));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(async () => {
    server.closeAllConnections();
    server.close();
    await emulator.close();
  });
  const url = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
  return Object.assign(state, { url, bare, as, merge, issues, settings: { repo: 'acme/site', api_url: url } });
}
