// task-master's tasks.json: `{ tag: { tasks } }`, or `{ tasks }` from before it had tags.
import * as z from 'zod/mini';
import { Refusal } from '../../task/problem.ts';
import { readItems } from '../queue/read/items.ts';
import { splitLines } from '../queue/read/lines.ts';
import { readPriority } from '../queue/read/words/priority-words.ts';
import { timeOf } from './fields.ts';
import type { ForeignQueue, ForeignTask } from './foreign-task.ts';
import { linkSubtask } from './subtasks.ts';
import { chooseStatus } from './words.ts';

const id = z.union([z.string(), z.number()]);
const entry = z.looseObject({ id, title: z.nullish(z.string()), dependencies: z.nullish(z.array(id)) });
const list = z.object({ tasks: z.array(z.looseObject({ ...entry.shape, subtasks: z.nullish(z.array(entry)) })) });
type Entry = z.infer<typeof entry>;

const USUAL_TAG = 'master';
const UNREPEATED: string[] = ['id', 'title', 'status', 'description', 'subtasks'];

const asText = (value: unknown): string => (typeof value === 'string' ? value.trim() : JSON.stringify(value ?? ''));

function taskOf(source: Entry, oldId: string, dependsOn: string[], place: string): ForeignTask {
  const others = Object.entries(source)
    .filter(([key, value]) => !UNREPEATED.includes(key) && !['', '""', '[]'].includes(asText(value)))
    .map(([key, value]) => `${key}: ${asText(value)}`);
  const { status, priority, description, acceptanceCriteria, createdAt } = source;
  const criteria = typeof acceptanceCriteria === 'string' ? readItems(splitLines(acceptanceCriteria)) : [];
  return {
    place,
    oldId,
    title: source.title?.trim() || oldId,
    section: null,
    state: chooseStatus(status ? [asText(status)] : []),
    priority: readPriority(asText(priority)),
    dependsOn,
    blocks: [],
    criteria: criteria.map(({ text }) => text),
    createdAt: timeOf(asText(createdAt)),
    completedAt: null,
    text: [...(description ? [asText(description)] : []), ...others].join('\n\n'),
  };
}

function tagTasks(tag: string, { tasks }: z.infer<typeof list>, name: string): ForeignTask[] {
  // Each tag counts from 1.
  const named = (id: string | number): string => (tag === USUAL_TAG ? String(id) : `${tag}:${id}`);
  return tasks.flatMap((source, at) => {
    const place = `${name} (${tag}, entry ${at + 1})`;
    const inherited = (source.dependencies ?? []).map(named);
    const parent = taskOf(source, named(source.id), [...inherited], place);
    const siblings = new Set(source.subtasks?.map(({ id }) => String(id)));
    // A subtask's bare number means its sibling, if it has one with that number.
    const full = (id: string | number): string =>
      named(siblings.has(String(id)) && !String(id).includes('.') ? `${source.id}.${id}` : id);
    const children = (source.subtasks ?? []).map((sub) => ({
      ...taskOf(sub, full(sub.id), (sub.dependencies ?? []).map(full), place),
      section: parent.title,
    }));
    for (const child of children) linkSubtask(parent, child, inherited);
    return [parent, ...children];
  });
}

export function readTaskMaster(json: unknown, name: string): ForeignQueue {
  const isLegacy = z.object({ tasks: z.array(z.unknown()) }).safeParse(json).success;
  const tags = z
    .record(z.string(), list)
    .safeParse(isLegacy ? { [USUAL_TAG]: json } : json, { error: z.locales.en().localeError });
  if (!tags.success) {
    const [{ path = [], message = '' } = {}] = tags.error.issues;
    throw new Refusal(`${name} is not a task-master file: ${[path.join('.'), message].filter(Boolean).join(': ')}`, [
      'Example: { "master": { "tasks": [{ "id": 1, "title": "Add a health check", "status": "pending" }] } }',
    ]);
  }
  return { tasks: Object.entries(tags.data).flatMap(([tag, tasks]) => tagTasks(tag, tasks, name)), rest: '' };
}
