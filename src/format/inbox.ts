// INBOX.md holds what is unread. crewtab quotes each message under a heading; all other text was typed by the owner.
import * as z from 'zod/mini';
import { type Labels, readFieldList, writeFieldList } from './field-list.ts';

const fieldsSchema = z.object({
  /** Of what the owner can answer, as in Q-3. */
  id: z.optional(z.string()),
  /**
   * `note` is what an agent tells the owner, `answered` a question or a note that the owner has answered, and
   * `blocker` a blocked task that is the manager's to free.
   */
  kind: z.catch(z.optional(z.enum(['reply', 'note', 'answered', 'blocker'])), undefined),
  /** The task that it is about. */
  task: z.optional(z.string()),
  /** A heartbeat has read it, and it waits for the agent's next session. */
  triaged: z.catch(z.optional(z.literal('yes')), undefined),
});
export type MessageFields = z.infer<typeof fieldsSchema>;

export const MESSAGE_LABELS: Labels = { id: 'ID', kind: 'Kind', task: 'Task', triaged: 'Triaged' };

/** `Q-3`, `q3` and `3` are one question. Null if it is none. */
export function questionNumber(spelling: string = ''): number | null {
  const digits = /^(?:q|question)?[\s_#-]*(\d{1,9})$/i.exec(spelling.trim())?.[1];
  return digits === undefined ? null : Number(digits);
}

export const questionId = (number: number): string => `Q-${number}`;

export const highestQuestion = (messages: Message[]): number =>
  Math.max(0, ...messages.map(({ id }) => questionNumber(id) ?? 0));

export interface Message extends MessageFields {
  /** `owner`, an agent, `crewtab`, or a person's name. */
  from: string;
  /** Null if it was typed into the file. */
  at: string | null;
  text: string;
}

interface Placed {
  message: Message;
  start: number;
  end: number;
}

const HEADING = /^##\s+(\d{4}-\d\d-\d\dT[\d:]+Z) from (.+?)\s*$/;
const TITLE = /^#\s.*\binbox\b/i;

const inert = (line: string): string => line.replace(/[\\<[]|^#/g, '\\$&');
const plain = (line: string): string => line.replace(/\\([\\<[#])/g, '$1');
const linesOf = (text: string | null): string[] => (text ?? '').replace(/^\uFEFF/, '').split(/\r\n?|\n/);

function joined(lines: string[], like: string | null): string {
  const text = `${lines.join('\n').trimEnd()}\n`;
  return like?.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}

function sentAt(lines: string[], start: number): Placed | null {
  const [, at, from] = HEADING.exec(lines[start] ?? '') ?? [];
  if (at === undefined || from === undefined) return null;
  const pastBlank = (line: number): number => (lines[line]?.trim() === '' ? line + 1 : line);
  const below = pastBlank(start + 1);
  const fields = readFieldList(MESSAGE_LABELS, lines, below);
  const first = fields.end > below ? pastBlank(fields.end) : below;
  let end = first;
  while (lines[end]?.startsWith('>')) end++;
  const text = lines.slice(first, end).map((line) => plain(line.replace(/^> ?/, '')));
  return {
    message: { from: plain(from), at, text: text.join('\n'), ...fieldsSchema.parse(fields.values) },
    start,
    end,
  };
}

function place(lines: string[]): Placed[] {
  const placed: Placed[] = [];
  for (let start = 0; start < lines.length; start++) {
    const line = lines[start] ?? '';
    const [sent, last] = [sentAt(lines, start), placed.at(-1)];
    if (sent !== null) {
      placed.push(sent);
      start = sent.end - 1;
    } else if (line.trim() === '' || (last === undefined && TITLE.test(line))) continue;
    else if (last?.message.at === null) last.end = start + 1;
    else placed.push({ message: { from: 'owner', at: null, text: '' }, start, end: start + 1 });
  }
  for (const { message, start, end } of placed) {
    const typed = lines.slice(start, end).map((line) => line.trimEnd());
    if (message.at === null) message.text = typed.join('\n');
  }
  return placed.filter(({ message }) => message.text.trim() !== '');
}

export function readInbox(text: string | null): Message[] {
  return place(linesOf(text)).map(({ message }) => message);
}

export function withMessage(text: string | null, agent: string, message: Message & { at: string }): string {
  const before = text?.trim() ? text.trimEnd() : `# Inbox of ${agent}`;
  const heading = `## ${message.at} from ${inert(message.from.replace(/\s+/g, ' ').trim() || 'unknown')}`;
  const body = linesOf(message.text.replaceAll('\0', ' ').trim()).map((line) => `> ${inert(line)}`.trimEnd());
  const fields = writeFieldList(MESSAGE_LABELS, { ...message });
  return joined([...linesOf(before), '', heading, '', ...fields, ...(fields.length > 0 ? [''] : []), ...body], text);
}

/** The lines that hold a message. More may have been typed around a typed one since it was read. */
function find(lines: string[], { from, at, text, kind }: Message): [start: number, end: number] | null {
  const wanted = text.split('\n');
  // A question and its answered copy differ only in their kind.
  const unlike = ({ message }: Placed): number => Number(message.kind !== kind);
  for (const { message, start, end } of place(lines).sort((a, b) => unlike(a) - unlike(b))) {
    if (message.at !== at || message.from !== from) continue;
    if (message.text === text) return [start, end];
    for (let first = start; at === null && first + wanted.length <= end; first++) {
      if (wanted.every((line, index) => lines[first + index]?.trimEnd() === line))
        return [first, first + wanted.length];
    }
  }
  return null;
}

/** Takes these messages out. One that was reworded meanwhile stays. */
export function withoutMessages(text: string, messages: Message[]): string {
  const lines = linesOf(text);
  const length = lines.length;
  for (const message of messages) {
    const [start, end] = find(lines, message) ?? [0, 0];
    if (end > start) lines.splice(start, end - start + (lines[end]?.trim() === '' ? 1 : 0));
  }
  return lines.length === length ? text : joined(lines, text);
}

export const isSame = (a: Message, b: Message): boolean =>
  a.from === b.from && a.at === b.at && a.text === b.text && a.kind === b.kind;

/** For people and prompts. */
export const describeSender = ({ from, kind }: Pick<Message, 'from' | 'kind'>): string =>
  kind === 'reply' || kind === 'answered' ? `${from} (${kind})` : from;

export const quoted = (text: string): string => text.replace(/^/gm, '> ');

/** For a prompt. Quoted, so that a message cannot pass for another, or for a part of the prompt. */
export function describeMessages(messages: Message[]): string {
  const aside = ({ triaged }: Message): string =>
    triaged ? ' (your heartbeat adds any task that this calls for)' : '';
  return messages.map((one) => `From ${describeSender(one)}${aside(one)}:\n${quoted(one.text)}`).join('\n\n');
}

/** The host's inbox, less what the guest has read, with what the guest has received. */
export function mergeInboxes(agent: string, texts: Record<'base' | 'host' | 'guest', string>): string {
  // Typed text is weighed a line at a time: both sides may have added to it, and one may have read its start.
  const parts = (text: string): Message[] =>
    readInbox(text).flatMap((message) =>
      message.at === null ? message.text.split(/\n+/).map((line) => ({ ...message, text: line })) : message,
    );
  const [base, host, guest] = [parts(texts.base), parts(texts.host), parts(texts.guest)];
  const without = (messages: Message[], others: Message[]): Message[] => {
    const left = [...others];
    return messages.filter((message) => {
      const at = left.findIndex((other) => isSame(message, other));
      return at < 0 || left.splice(at, 1).length === 0;
    });
  };
  let merged = withoutMessages(texts.host, without(without(base, guest), without(base, host)));
  const received = without(without(guest, base), without(host, base));
  for (const { at, ...rest } of received) if (at !== null) merged = withMessage(merged, agent, { ...rest, at });
  const typed = received.filter(({ at }) => at === null).map(({ text }) => text);
  return typed.length === 0 ? merged : joined([...linesOf(merged.trimEnd()), '', ...typed], merged);
}
