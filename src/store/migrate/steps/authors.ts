// Format 1 named a task's authors only in its commits' subjects. None of them may review it after the migration either.
import { tryGit } from '../../../os/git.ts';
import { agentIdentity } from '../../../task/actor.ts';
import { queuePath } from '../../files/layout.ts';
import { WORK_TRAILER } from '../../git/trailers.ts';
import type { Step } from '../step.ts';

const WORKED = /^(\S+) (TASK-\d+): (?:in-progress|resumed|checkpoint|in-review) \(([\w-]+)\)/gm;

export const authors: Step = {
  what: 'The authors of the tasks in the queues are trailers',
  edit(): void {},
  async trailers({ files, queues }): Promise<[string, string][]> {
    const agents = files.list('queues').filter((name) => !name.startsWith('.'));
    const parsed = await Promise.all(agents.map((agent) => queues.parse({ agent, path: queuePath(agent) })));
    const live = new Set(parsed.flatMap(({ tasks, unusable }) => [...tasks, ...unusable].map(({ id }) => id)));
    const { stdout } = await tryGit(files.root, ['log', '--grep=^Task: ', '--format=%ae %s']);
    return [...stdout.matchAll(WORKED)]
      .filter(([, email, id = '', name = '']) => live.has(id) && email === agentIdentity(name).email)
      .map(([, , id, name]) => [WORK_TRAILER, `${id} ${name}`]);
  },
};
