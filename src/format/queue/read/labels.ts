// The known fields, and the ways people spell their labels.
import type { TaskFields } from '../../../task/task.ts';
import { widthOf } from './lines.ts';
import { nearestWord } from './words/nearest-word.ts';
import { wordsOf } from './words/spelling.ts';

export type FieldKey = Exclude<keyof TaskFields, 'title'> | 'comments';
export type FieldKind =
  | 'status'
  | 'priority'
  | 'count'
  | 'tier'
  | 'goal'
  | 'dollars'
  | 'commands'
  | 'date'
  | 'agent'
  | 'word'
  | 'project'
  | 'issue'
  | 'id'
  | 'ids'
  | 'text'
  | 'list'
  | 'comments';

export interface Field {
  key: FieldKey;
  label: string;
  kind: FieldKind;
  synonyms?: string[];
  /** Everyday words. They are this field only where their value reads as one, and are otherwise the user's own. */
  loose?: string[];
  /** It decides whether or where the task runs, so a misspelt label is an error and not a warning. */
  decisive?: true;
}

/** In the order in which they are written. */
export const FIELDS: Field[] = [
  { key: 'kind', label: 'Kind', kind: 'goal', loose: ['kind', 'type'] },
  { key: 'priority', label: 'Priority', kind: 'priority', synonyms: ['prio'] },
  { key: 'status', label: 'Status', kind: 'status', loose: ['state'], decisive: true },
  {
    key: 'blockedReason',
    label: 'Blocked Reason',
    kind: 'text',
    synonyms: ['block reason', 'blocked because'],
    decisive: true,
  },
  { key: 'blockedNeed', label: 'Unblocking Needs', kind: 'text' },
  { key: 'loop', label: 'Loops Through', kind: 'ids' },
  { key: 'keptIn', label: 'Kept In Queue Of', kind: 'text' },
  { key: 'claimedBy', label: 'Claimed By', kind: 'text', decisive: true },
  { key: 'createdAt', label: 'Created At', kind: 'date', loose: ['created', 'created on'] },
  { key: 'startedAt', label: 'Started At', kind: 'date', loose: ['started', 'started on'] },
  { key: 'blockedAt', label: 'Blocked At', kind: 'date', loose: ['blocked since'] },
  {
    key: 'completedAt',
    label: 'Completed At',
    kind: 'date',
    loose: ['completed', 'completed on', 'finished', 'finished at'],
  },
  {
    key: 'dependsOn',
    label: 'Depends On',
    kind: 'ids',
    synonyms: ['depends', 'depends upon', 'dependencies', 'dependency', 'deps', 'blocked by', 'blocked on'],
    loose: ['requires', 'prerequisites', 'waiting on', 'waits for'],
    decisive: true,
  },
  { key: 'role', label: 'For Role', kind: 'agent' },
  { key: 'reviewer', label: 'Reviewer', kind: 'agent' },
  { key: 'project', label: 'Project', kind: 'project', decisive: true },
  { key: 'repeat', label: 'Repeat', kind: 'word', synonyms: ['repeats'] },
  { key: 'notBefore', label: 'Not Before', kind: 'date', decisive: true },
  { key: 'budgetUsd', label: 'Budget', kind: 'dollars', loose: ['budget'] },
  { key: 'proposedAt', label: 'Plan Proposed At', kind: 'date' },
  { key: 'plansApproved', label: 'Plans Approved', kind: 'count' },
  { key: 'parts', label: 'Planned Parts', kind: 'ids' },
  { key: 'partOf', label: 'Part Of', kind: 'id', loose: ['part of'] },
  { key: 'parent', label: 'Parent Task', kind: 'id' },
  { key: 'seriesBegan', label: 'Series Began At', kind: 'date' },
  { key: 'nextRun', label: 'Next Run Task', kind: 'id' },
  { key: 'nextRunDue', label: 'Next Run Due At', kind: 'date' },
  { key: 'mends', label: 'Mends Check', kind: 'text' },
  { key: 'reverts', label: 'Reverts Merge Of', kind: 'id' },
  { key: 'workId', label: 'Work ID', kind: 'text' },
  { key: 'attempts', label: 'Attempts', kind: 'count' },
  { key: 'strikes', label: 'Strikes', kind: 'count' },
  { key: 'ladderStep', label: 'Ladder Step', kind: 'count' },
  { key: 'rejections', label: 'Rejections', kind: 'count' },
  { key: 'returned', label: 'Returned Because', kind: 'text' },
  { key: 'commit', label: 'Checked Commit', kind: 'text' },
  { key: 'tier', label: 'Review Tier', kind: 'tier' },
  { key: 'approvedBy', label: 'Approved By', kind: 'text' },
  { key: 'waiting', label: 'Merge Waits For', kind: 'text' },
  { key: 'pullRequest', label: 'Merge Request', kind: 'text' },
  { key: 'source', label: 'Source', kind: 'issue', loose: ['source'] },
  { key: 'githubSeen', label: 'Seen On GitHub', kind: 'text' },
  { key: 'description', label: 'Description', kind: 'text', synonyms: ['desc'] },
  {
    key: 'criteria',
    label: 'Acceptance Criteria',
    kind: 'list',
    synonyms: ['acceptance', 'criteria', 'done when', 'definition of done'],
  },
  { key: 'verify', label: 'Verify', kind: 'commands' },
  { key: 'verified', label: 'Verify Passed', kind: 'list' },
  { key: 'attachments', label: 'Attached Files', kind: 'list' },
  { key: 'nextTasks', label: 'Next Tasks', kind: 'list' },
  { key: 'summary', label: 'Summary', kind: 'text' },
  { key: 'unverified', label: 'Author Could Not Verify', kind: 'list' },
  { key: 'noticed', label: 'Author Noticed', kind: 'list' },
  { key: 'comments', label: 'Comments', kind: 'comments' },
];

function keyOf(name: string): string {
  return wordsOf(name).replaceAll(' ', '');
}

function byName(names: (field: Field) => string[]): Map<string, Field> {
  return new Map(FIELDS.flatMap((field) => names(field).map((name): [string, Field] => [keyOf(name), field])));
}

const LOOSE = byName((field) => field.loose ?? []);
const EXACT = byName((field) => [field.label, ...(field.synonyms ?? [])].filter((name) => !LOOSE.has(keyOf(name))));
/** Labels in their own right, although a letter or two from one of ours. */
const NO_SLIP =
  /^(?:stats|states|verifie[drs]|toverify|reviewe(?:d|rs)|projects|protect|comment|strike|attempt|rejection|(?:completed|created|started)by|unblocked.*)$/;

/** The field that a label names, in any case and with any spacing: `Depends on`, `depends_on`, `dependsOn`. */
export function readLabel(name: string): { field: Field; loose: boolean } | null {
  const key = keyOf(name);
  const field = EXACT.get(key) ?? LOOSE.get(key);
  return field === undefined ? null : { field, loose: !EXACT.has(key) };
}

export function nearestLabel(name: string): Field | null {
  const key = keyOf(name);
  return NO_SLIP.test(key) || LOOSE.has(key) ? null : nearestWord(key, EXACT);
}

/** A line such as `- **Status**: queued`. Its parts, in order, are the whole line. */
export interface LabelLine {
  /** Indentation and list marker; empty outside a list. */
  bullet: string;
  open: string;
  name: string;
  close: string;
  gap: string;
  value: string;
  trail: string;
}

const LABEL =
  /^([ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]{1,4})?)((?:\p{Extended_Pictographic}\uFE0F? ?)?(\*\*|__|[*_`]|))(\p{L}(?:[\p{L}_-]| (?=\p{L})){0,30}?)( ?[:：]\3|\3 ?[:：]|(?<=\*\*.+|__.+)\3(?: [—–-](?= )|(?=\s*$))|:(?= ))(?!\/\/)([ \t]*)/u;

export function splitLabelLine(line: string): LabelLine | null {
  const match = LABEL.exec(line);
  if (match === null) return null;
  const [whole, bullet = '', open = '', mark = '', name = '', close = '', gap = ''] = match;
  if (close === '' || close === ' -') return null;
  const rest = line.slice(whole.length);
  let value = rest.trimEnd();
  // `**Status: done**`
  if (!close.includes(mark) && value.endsWith(mark)) value = value.slice(0, -mark.length);
  return { bullet, open, name, close, gap, value, trail: rest.slice(value.length) };
}

export function joinLabelLine({ bullet, open, name, close, gap, value, trail }: LabelLine): string {
  return bullet + open + name + close + (value === '' ? '' : gap || ' ') + value + trail;
}

/** The column at which the lines below a list item's label belong to it; 0 for a label outside a list. */
export function contentColumn({ bullet }: LabelLine): number {
  return bullet.trim() === '' ? 0 : widthOf(bullet);
}
