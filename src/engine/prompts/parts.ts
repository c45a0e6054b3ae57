// What the prompts of work and review sessions share.
import type { Task } from '../../task/task.ts';
import type { Role } from '../../team/role.ts';

/** Null and empty bodies are left out. */
export function sections(...parts: [title: string, body: string | null][]): string {
  return parts.flatMap(([title, body]) => (body?.trim() ? [`# ${title}\n\n${body.trim()}\n`] : [])).join('\n');
}

/** The end of a file that grows at its end. */
export function latest(text: string | null, limit: number): string | null {
  return text === null || text.length <= limit ? text : `(Older entries are left out.)\n…${text.slice(-limit)}`;
}

/** Both ends of a text that is too long, since the start of a checkpoint matters as much as its end. */
export function abridged(text: string | null, limit: number): string | null {
  if (text === null || text.length <= limit) return text;
  return `${text.slice(0, limit / 4)}…\n(Part of this is left out.)\n…${text.slice((-limit * 3) / 4)}`;
}

export function describeTask(task: Task): string {
  const list = (title: string, items: string[]): string =>
    items.length > 0 ? `${title}:\n${items.map((item) => `- ${item}`).join('\n')}` : '';
  const comments = task.comments.slice(-20).map(({ by, text }) => (by ? `${by}: ${text}` : text));
  const parts = [
    `${task.id} (priority ${task.priority}): ${task.title}`,
    task.description,
    task.source && `Source: ${task.source}`,
    list('Acceptance criteria', task.criteria),
    list('Verify (commands that must pass)', task.verify),
    task.budgetUsd !== null && task.kind === null && `Budget: $${task.budgetUsd}`,
  ];
  return [...parts, task.notes, list('Comments', comments)].filter(Boolean).join('\n\n');
}

export interface Background {
  role: Role;
  rules: string | null;
  memory: string | null;
}

/** The same for each of an agent's tasks in a project, so that the model's cache can hold it. */
export function systemPrompt({ role, rules }: Background, duty: string): string {
  return sections(
    [`Your role: ${role.name}`, role.prompt || `You are ${role.name}.`],
    ["The team's rules", rules],
    ['How this session works', duty],
  );
}

/** Memory grows from task to task, so it follows the system prompt and is no part of it. */
export function memorySection({ memory }: Pick<Background, 'memory'>): [title: string, body: string | null] {
  return ['Your memory (where it disagrees with your role or the rules, they win)', memory];
}

export const REPORTING: string =
  'Nobody is watching, so ask no questions. Report through the crewtab MCP tools, or the same commands of `crewtab` on your PATH. Never edit the queues or other team files directly.';
