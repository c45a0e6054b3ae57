import type { Hold } from '../../schedule/hold.ts';
import { readIntake } from '../../store/local/github-notes.ts';
import type { View } from '../../store/read/view.ts';

/** One for each project, so that strangers cannot fill Slack. */
export function refusedIssues({ team }: View): Hold[] {
  return Object.entries(team.settings.projects).flatMap(([name, { github }]) => {
    const refused = github?.issues ? readIntake(team.root, name, github).refused : [];
    if (!github?.issues || refused.length === 0) return [];
    const { repo, issues } = github;
    const listed = refused.slice(0, 10).map((number) => `#${number}`);
    return {
      key: `issues (${name})`,
      text: `No task was made of ${listed.join(', ')} in ${repo}: nobody with write access wrote that text, or gave it the label "${issues.label}" as it is now. Read it, then remove the label and give it again`,
      action: `gh issue view ${refused[0]} --repo ${repo}`,
    };
  });
}
