// Reviews travel both ways: crewtab's verdicts to the pull request, and a person's request for changes to the author.
import { connect, type GitHub } from '../../forge/github/api.ts';
import { listReviews, postReview, pullNumber, type Review } from '../../forge/github/pulls.ts';
import type { GitHubTarget } from '../../forge/project.ts';
import { fenced } from '../../format/sections.ts';
import { hashOf } from '../../store/files/cache.ts';
import { Draft } from '../../store/files/draft.ts';
import { feedbackPath } from '../../store/files/layout.ts';
import { githubToken } from '../../store/read/projects.ts';
import { oneLine } from '../../task/notices.ts';
import type { Task } from '../../task/task.ts';

/** An entry of a task's review file. Its fence is matched, so that a check's output cannot pass for a verdict. */
const ENTRY = /^## \S+ (.*)(?:\n\n(`{3,})\n([\s\S]*?)\n\2$)?/gm;

const feedbackOn = (root: string, id: string): string => new Draft(root).read(feedbackPath(id)) ?? '';

export const requestMark = ({ id }: Review): string => `(GitHub review ${id})`;

export function wasPassedOn(root: string, id: string, request: Review): boolean {
  return feedbackOn(root, id).includes(requestMark(request));
}

/** Posts each verdict that the pull request lacks. Returns the reviews that it had. */
export async function postVerdicts(hub: GitHub, root: string, id: string, number: number): Promise<Review[]> {
  const reviews = await listReviews(hub, number);
  let checked = '';
  for (const [entry, headline = '', , detail = ''] of feedbackOn(root, id).matchAll(ENTRY)) {
    checked = /^Checks passed on (\w+)/.exec(headline)?.[1] ?? checked;
    const verdict = /^(?:Approved|Rejected) by [^:]+/.exec(headline)?.[0];
    const mark = `<!-- crewtab ${hashOf(entry).slice(0, 16)} -->`;
    if (!verdict || /\(GitHub review \d+\)/.test(detail) || reviews.some(({ body }) => body?.includes(mark))) continue;
    const title = `**${oneLine(verdict, 200)}**${checked && ` (${checked})`}`;
    // Fenced, so that an agent's words mention nobody and close no issue.
    await postReview(
      hub,
      number,
      [title, detail && fenced(detail.slice(0, 60_000)), mark].filter(Boolean).join('\n\n'),
    );
  }
  return reviews;
}

export async function postVerdictsSoon(root: string, github: GitHubTarget, task: Task): Promise<void> {
  const number = pullNumber(task.pullRequest);
  const token = githubToken(root);
  if (number !== null && token) await postVerdicts(connect(github, token), root, task.id, number).catch(() => {});
}
