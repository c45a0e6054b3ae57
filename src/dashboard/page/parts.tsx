import { type ComponentChildren, h, type VNode } from 'preact';
import type { Markup } from '../../format/render-markdown.ts';
import type { Progress } from '../../task/goal.ts';
import type { Status } from '../../task/task.ts';
import { colourAt } from './colours.ts';
import { choose, chosen, taskLink } from './place.ts';
import { progressText, STATUS_NAMES } from './words.ts';

export function Avatar({ name, index }: { name: string; index: number }): VNode {
  return (
    <span class="avatar" style={{ '--hue': colourAt(index) }} aria-hidden="true">
      {name.slice(0, 1)}
    </span>
  );
}

export function StatusName({ status }: { status: Status }): VNode {
  return <span class={`status ${status}`}>{STATUS_NAMES[status]}</span>;
}

function nodeOf(markup: Markup): ComponentChildren {
  if (typeof markup === 'string') return markup;
  const { tag, href, start, children } = markup;
  return h(tag, href ? { href, target: '_blank', rel: 'noreferrer' } : { start }, ...children.map(nodeOf));
}

export function Prose({ markup = [] }: { markup?: Markup[] }): VNode {
  return <div class="prose">{markup.map(nodeOf)}</div>;
}

export const listOf = (items: Markup[][]): Markup[] =>
  items.length === 0 ? [] : [{ tag: 'ul', children: items.map((children) => ({ tag: 'li', children })) }];

interface PanelProps {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ title, aside, children }: PanelProps): VNode {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside && <div class="aside">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

export function Trouble({ text }: { text: string | null }): VNode | null {
  return text === null ? null : (
    <p class="trouble" role="alert">
      {text}
    </p>
  );
}

/** In the place of what has not been read yet, so that it does not seem to be empty. */
export function Awaited({ error }: { error: string | null }): VNode {
  return error === null ? <p class="muted">Reading…</p> : <Trouble text={error} />;
}

export function TaskName({ id, title }: { id: string; title?: string }): VNode {
  return (
    <a class="task-name" href={taskLink(id)}>
      <span class="id">{id}</span> {title}
    </a>
  );
}

export function Meter({ share, isNear = false }: { share: number; isNear?: boolean }): VNode {
  return (
    <span class="meter" aria-hidden="true">
      <span class={isNear ? 'near' : ''} style={{ width: `${Math.min(1, share) * 100}%` }} />
    </span>
  );
}

export function GoalProgress(progress: Progress): VNode {
  return (
    <>
      <span class="note muted">{progressText(progress)}</span>
      {progress.parts > 0 && <Meter share={progress.completed / progress.parts} />}
    </>
  );
}

const MANY: number = 50;

/** The first few of a list, and a button for more. How many were asked for is kept in the address, under `name`. */
export function firstOf<Item>(name: string, items: Item[], few: number): [shown: Item[], more: VNode | null] {
  const most = Number(chosen(name)) || few;
  const more = (
    <li class="rest">
      <button type="button" class="quiet" onClick={() => choose({ [name]: String(most + MANY) })}>
        {(items.length - most).toLocaleString()} more
      </button>
    </li>
  );
  return [items.slice(0, most), items.length > most ? more : null];
}

interface ListProps {
  title: string;
  aside?: ComponentChildren;
  rows: VNode[];
  few?: number;
  /** Without this, an empty list is left out. */
  none?: string;
}

export function ListPanel({ title, aside, rows, few = 6, none }: ListProps): VNode | null {
  const [shown, more] = firstOf(title.toLowerCase().replaceAll(' ', '-'), rows, few);
  return rows.length === 0 && none === undefined ? null : (
    <Panel title={title} aside={aside}>
      <ul class="rows">
        {rows.length === 0 && <li class="muted">{none}</li>}
        {shown}
        {more}
      </ul>
    </Panel>
  );
}

/** The first cell of each row names it. */
export function Table({ heads, rows }: { heads: string[]; rows: ComponentChildren[][] }): VNode {
  return (
    <div class="scrolls">
      <table>
        <thead>
          <tr>
            {heads.map((name) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, ...cells], row) => (
            <tr key={row}>
              <th scope="row">{name}</th>
              {cells.map((cell, column) => (
                <td key={heads[column + 1]}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
