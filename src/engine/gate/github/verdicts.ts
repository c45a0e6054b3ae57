// Reviews travel both ways: crewtab's verdicts to the pull request, and a person's request for changes to the author.

import { connect, type GitHub } from '../../../forge/github/api.ts';
import { listReviews, postReview, pullNumber, type Review } from '../../../forge/github/pulls.ts';
import type { GitHubTarget } from '../../../forge/project.ts';
import { type GivenVerdict, readVerdicts } from '../../../format/feedback.ts';
import { fenced } from '../../../format/sections.ts';
import { hashOf } from '../../../store/files/cache.ts';
import { Draft } from '../../../store/files/draft.ts';
import { feedbackPath } from '../../../store/files/layout.ts';
import { githubAccess } from '../../../store/read/projects.ts';
import { oneLine } from '../../../task/notices.ts';
import type { Task } from '../../../task/task.ts';

const verdictsOn = (root: string, id: string): GivenVerdict[] => readVerdicts(new Draft(root).read(feedbackPath(id)));

export function wasPassedOn(root: string, id: string, request: Review): boolean {
  return verdictsOn(root, id).some(({ githubReview }) => githubReview?.split(' ').includes(String(request.id)));
}

function titleOf({ result, by, inPlaceOf, commit }: GivenVerdict): string {
  const words = `${result === 'approved' ? 'Approved' : 'Rejected'} by ${by}${inPlaceOf ? `, in place of ${inPlaceOf}` : ''}`;
  return `**${oneLine(words, 200)}**${commit ? ` (${commit})` : ''}`;
}

/** Posts each verdict that the pull request lacks. Returns the reviews that it had. */
export async function postVerdicts(hub: GitHub, root: string, id: string, number: number): Promise<Review[]> {
  const reviews = await listReviews(hub, number);
  for (const verdict of verdictsOn(root, id)) {
    const { detail, source, githubReview } = verdict;
    const mark = `<!-- crewtab ${hashOf(source).slice(0, 16)} -->`;
    if (githubReview || reviews.some(({ body }) => body?.includes(mark))) continue;
    // Fenced, so that an agent's words mention nobody and close no issue.
    await postReview(
      hub,
      number,
      [titleOf(verdict), detail && fenced(detail.slice(0, 60_000)), mark].filter(Boolean).join('\n\n'),
    );
  }
  return reviews;
}

export async function postVerdictsSoon(root: string, github: GitHubTarget, task: Task): Promise<void> {
  const number = pullNumber(task.pullRequest);
  const access = githubAccess(root);
  if (number !== null && access.token)
    await postVerdicts(connect(github, access), root, task.id, number).catch(() => {});
}
