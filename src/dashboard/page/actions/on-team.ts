import type { Pause } from '../../../schedule/pauses.ts';
import { type Action, needed } from './action.ts';

export function tell(agent: string, isPaused: boolean): Action {
  const when = isPaused ? 'once the pause is lifted' : 'at the next heartbeat and session';
  const about = `${agent} reads it in its running session, or else ${when}. To hold work that it has submitted, name the task. Its reply appears on the report.`;
  return { title: `Tell ${agent}`, verb: 'Tell', about, path: `/inbox/${agent}`, fields: [needed('text', 'Message')] };
}

export function answer(id: string, question: string): Action {
  const fields = [needed('text', 'Message')];
  return { title: `Answer ${id}`, verb: 'Answer', about: question, path: `/questions/${id}/answer`, fields };
}

export function pause(agent?: string): Action {
  return {
    title: `Pause ${agent ?? 'the team'}`,
    verb: 'Pause',
    about: 'Nothing more starts until you resume.',
    path: '/pause',
    fields: [
      { name: 'reason', label: 'Why' },
      { name: 'now', label: 'End the running sessions too', kind: 'flag' },
    ],
    body: ({ reason, now }) => ({ agent, reason, now: now !== undefined }),
  };
}

function afterResume(agent: string | undefined, pauses: Pause[]): string {
  if (agent === undefined) return 'This lifts every pause, those of agents and runners too.';
  if (pauses.some(({ scope }) => scope === 'team'))
    return `The team is paused too, so ${agent} starts nothing until you resume the team.`;
  const others = pauses.filter(({ scope }) => scope !== 'agent').map(({ scope, name }) => `${scope} ${name}`);
  return `Work starts again at the next heartbeat${others.length > 0 ? `, unless it needs the paused ${others.join(' or ')}` : ''}.`;
}

export function resume(pauses: Pause[], agent?: string): Action {
  const [title, about] = [`Resume ${agent ?? 'everything'}`, afterResume(agent, pauses)];
  return { title, verb: 'Resume', about, path: '/resume', fields: [], body: () => ({ agent }) };
}
