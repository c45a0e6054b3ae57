import type { VNode } from 'preact';
import type { Card, Lane } from '../../commands/board/lanes.ts';
import type { TeamStatus } from '../../commands/board/status.ts';
import type { AgentStatus } from '../../commands/board/status-needs.ts';
import type { Status } from '../../task/task.ts';
import { ActionButton } from './actions/dialog.tsx';
import { pause, resume, tell } from './actions/on-team.ts';
import { Avatar, GoalProgress, StatusName } from './parts.tsx';
import { taskLink } from './place.ts';
import { ago, DOING, moment, STATUS_NAMES } from './words.ts';

/** The one thing most worth knowing about a card, with its tone. */
function noteOn({
  running,
  escalated,
  waitsOn,
  reviewer,
  claimedBy,
  returned,
  ...card
}: Card): [string, string] | undefined {
  const more = waitsOn.length > 1 ? ` +${waitsOn.length - 1}` : '';
  const notes: [holds: unknown, text: string, tone: string][] = [
    [running, running ? DOING[running] : '', 'running'],
    [escalated, 'Escalated', 'bad'],
    [waitsOn.length, `Waits on ${waitsOn[0]}${more}`, 'muted'],
    [card.progress && card.status === 'in-review', 'Its plan waits for you', 'warn'],
    [reviewer === 'owner', 'Waits for you', 'warn'],
    [reviewer, `Waits for ${reviewer}`, 'muted'],
    [claimedBy, `Claimed by ${claimedBy}`, 'muted'],
    [returned, 'Sent back', 'warn'],
  ];
  const note = notes.find(([holds]) => holds);
  return note && [note[1], note[2]];
}

function TaskCard({ card }: { card: Card }): VNode {
  const [note, tone] = noteOn(card) ?? [];
  return (
    <a class={card.running ? 'card alive' : 'card'} href={taskLink(card.id)}>
      <span class="meta">
        {card.id}
        {card.progress && ' · Goal'}{' '}
        <span class={card.priority <= 1 ? 'priority urgent' : 'priority'}>P{card.priority}</span>
      </span>
      <span class="title">{card.title}</span>
      {note && <span class={`note ${tone}`}>{note}</span>}
      {card.progress && card.progress.parts > 0 && <GoalProgress {...card.progress} />}
    </a>
  );
}

function AgentState({ sessions, waiting, paused, overdue, lastHeartbeat }: AgentStatus): VNode {
  const beat =
    lastHeartbeat === null ? 'No heartbeat yet' : `Heartbeat ${ago(lastHeartbeat)}${overdue ? ', overdue' : ''}`;
  const idle = waiting ? `${waiting.task} waits until ${moment(waiting.until)}` : 'Idle';
  return (
    <>
      {sessions.map(
        ({ id, task, mode }) =>
          task && (
            <a key={id} class="note running" href={taskLink(task)}>
              {DOING[mode]} · {task}
            </a>
          ),
      )}
      {(paused || sessions.length === 0) && (
        <span class={paused ? 'note warn' : 'note'}>{paused ? 'Paused' : idle}</span>
      )}
      <span class={overdue ? 'note bad' : 'note muted'}>{beat}</span>
    </>
  );
}

interface Props {
  lane: Lane;
  team: TeamStatus | null;
  showMore(status: Status): void;
}

export function LaneRow({ lane: { agent, cells }, team, showMore }: Props): VNode {
  const index = team?.agents.findIndex(({ name }) => name === agent) ?? -1;
  const state = team?.agents[index];
  const hasOwnPause = team?.pauses.some(({ scope, name }) => scope === 'agent' && name === agent);
  return (
    <section class="lane" aria-label={agent}>
      <div class="agent">
        <Avatar name={agent} index={index} />
        <div>
          <h3>{agent}</h3>
          {state && <AgentState {...state} />}
          {state && (
            <span class="agent-actions">
              <ActionButton look="quiet" action={tell(agent, state.paused)} />
              <ActionButton look="quiet" action={hasOwnPause ? resume(team?.pauses ?? [], agent) : pause(agent)} />
            </span>
          )}
        </div>
      </div>
      {cells.map(({ status, count, cards }) => (
        <ul key={status} class={`cell ${status}`} aria-label={STATUS_NAMES[status]}>
          {count > 0 && (
            <li class="cell-name">
              <StatusName status={status} />
            </li>
          )}
          {cards.map((card) => (
            <li key={card.id}>
              <TaskCard card={card} />
            </li>
          ))}
          {count > cards.length && (
            <li>
              <button type="button" class="quiet" onClick={() => showMore(status)}>
                {(count - cards.length).toLocaleString()} more
              </button>
            </li>
          )}
        </ul>
      ))}
    </section>
  );
}
