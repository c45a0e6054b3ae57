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

export function systemPrompt({ role, rules, memory }: Background, duty: string): string {
  return sections(
    [`Your role: ${role.name}`, role.prompt || `You are ${role.name}.`],
    ["The team's rules", rules],
    ['Your memory (where it disagrees with your role or the rules, they win)', memory],
    ['How this session works', duty],
  );
}

export const REPORTING: string =
  'Nobody is watching, so ask no questions. Report through the crewtab MCP tools, or the same commands of `crewtab` on your PATH. Never edit the queues or other team files directly.';
