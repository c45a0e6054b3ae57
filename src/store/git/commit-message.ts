import { oneLine } from '../../task/notices.ts';

export interface CommitMessage {
  subject: string;
  /** Text that a person or an agent supplied. It is quoted, so that no line of it can pass for a trailer. */
  body?: string | null;
  trailers: [key: string, value: string][];
}

export function formatMessage({ subject, body, trailers }: CommitMessage): string {
  const quoted = (body ?? '')
    .slice(0, 8000)
    .trim()
    .split(/\r\n?|\n/)
    .map((line) => `> ${line.replace(/\p{Cc}/gu, ' ')}`.trimEnd());
  const footer = trailers.map(([key, value]) => `${key}: ${oneLine(value, 3000)}`);
  return `${[oneLine(subject, 200), body?.trim() ? quoted.join('\n') : '', footer.join('\n')].filter(Boolean).join('\n\n')}\n`;
}

/** `TASK-1, TASK-2 and 5 more`, for a subject. */
export function listIds(ids: string[]): string {
  return ids.length > 4 ? `${ids.slice(0, 3).join(', ')} and ${ids.length - 3} more` : ids.join(', ');
}
