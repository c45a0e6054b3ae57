// What people say on GitHub, as comments on the task. From there it steers a session like any comment.
import { byWriters, type GitHub } from '../../forge/github/api.ts';
import { type IssueComment, listComments } from '../../forge/github/issues.ts';
import { describeLineComment, listLineComments, listReviews } from '../../forge/github/pulls.ts';
import { issueBlock } from '../../format/issue-text.ts';
import { liveTask } from '../../store/read/view.ts';
import type { Transaction } from '../../store/write/transaction.ts';
import { APPROVING, seen, withSeen } from '../../task/github-seen.ts';
import { oneLine } from '../../task/notices.ts';
import type { Task } from '../../task/task.ts';
import { timestamp } from '../../task/time.ts';

export interface Remark {
  kind: 'comment' | 'review' | 'line';
  id: string;
  by: string;
  text: string;
}

/** More could crowd the members' words out of a prompt, or fill the task. */
const MOST_BY_STRANGERS: number = 10;

/** crewtab's own words have the token's name on them, which may be the owner's. A quotation of them is not marked. */
const isOwnWord = (body: string): boolean => /^<!-- crewtab \w+ -->\s*$/m.test(body);

/** What anyone else said counts only if it was there, as it is now, when a member gave the label at `labelledAt`. */
export async function remarksIn(hub: GitHub, comments: IssueComment[], labelledAt: number): Promise<Remark[]> {
  const remarks: Remark[] = [];
  const strangers: Remark[] = [];
  for (const { id, user, body, updated_at: changed } of comments) {
    if (!user || !body || isOwnWord(body) || user.login.endsWith('[bot]')) continue;
    const isMember = await hub.canWrite(user);
    const by = `${user.login} on GitHub${isMember ? '' : ', not a member'}`;
    if (!isMember && Date.parse(changed) >= labelledAt) continue;
    const remark: Remark = { kind: 'comment', id: String(id), by, text: body };
    remarks.push(remark);
    if (!isMember) strangers.push(remark);
  }
  return remarks.filter((one) => !strangers.slice(0, -MOST_BY_STRANGERS).includes(one));
}

const isNew = (task: Task, { kind, id }: Remark): boolean => !seen(task, kind).includes(id);

/** What members have said on the pull request since last time. A standing request for changes comes as a rejection. */
export async function newRemarksOnPull(hub: GitHub, task: Task, number: number): Promise<Remark[]> {
  const reviews = await listReviews(hub, number);
  const unsent = reviews.filter(({ state }) => state === 'PENDING').map(({ id }) => id);
  const said = reviews.filter(({ state, body }) => ['COMMENTED', 'APPROVED'].includes(state) && !isOwnWord(body ?? ''));
  const lines = (await listLineComments(hub, number)).filter(
    (one) => !unsent.includes(one.pull_request_review_id ?? 0),
  );
  const approvals = reviews.filter(({ state }) => state === 'APPROVED').map(({ id }) => id);
  const remark = (
    kind: Remark['kind'],
    { id, user }: Pick<IssueComment, 'id' | 'user'>,
    text: string,
    review: number,
  ): Remark[] => {
    const by = `${user?.login} on GitHub${approvals.includes(review) ? APPROVING : ''}`;
    return text ? [{ kind, id: String(id), by, text }] : [];
  };
  return [
    ...(await byWriters(hub, said)).flatMap((one) => remark('review', one, one.body ?? '', one.id)),
    ...(await byWriters(hub, lines)).flatMap((one) =>
      remark('line', one, describeLineComment(one), one.pull_request_review_id ?? 0),
    ),
    ...(await remarksIn(hub, await listComments(hub, number), 0)),
  ].filter((one) => isNew(task, one));
}

/** What one person said in a row is one comment, since a prompt shows only the last few. */
export async function passOn(tx: Transaction, id: string, remarks: Remark[], now: number): Promise<void> {
  const fresh = remarks.filter((one) => isNew(liveTask(tx, id), one));
  if (fresh.length === 0) return;
  const { asShown } = await import('../../format/as-shown.ts');
  const runs: { by: string; texts: string[] }[] = [];
  for (const { by, text } of fresh) {
    if (runs.at(-1)?.by !== by) runs.push({ by, texts: [] });
    runs.at(-1)?.texts.push(asShown(text).trim());
  }
  for (const { by, texts } of runs) {
    const whole = texts.filter(Boolean).join('\n\n');
    const text = /^[^\n<`]*$/.test(whole) ? oneLine(whole, 70_000) : `As follows.\n\n${issueBlock(whole, 300)}`;
    if (whole) await tx.comment(id, { at: timestamp(now), by, text });
  }
  const marks = fresh.reduce<Pick<Task, 'githubSeen'>>(
    (task, { kind, id: remark }) => withSeen(task, kind, [...seen(task, kind), remark]),
    liveTask(tx, id),
  );
  await tx.update(id, { githubSeen: marks.githubSeen });
}
