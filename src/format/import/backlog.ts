// A Backlog.md folder: a file for each task, with its fields in the frontmatter.
import { parseDocument } from 'yaml';
import { splitLabelLine } from '../queue/read/labels.ts';
import { normalText } from '../queue/read/lines.ts';
import { readPriority } from '../queue/read/words/priority-words.ts';
import { splitRoleFile } from '../role/frontmatter.ts';
import { findFields, timeOf, valuesOf } from './fields.ts';
import type { ForeignQueue, ForeignStatus, ForeignTask } from './foreign-task.ts';
import { readPage } from './page.ts';
import { groupBy, referenceFinder } from './references.ts';
import { linkSubtask } from './subtasks.ts';
import { chooseStatus, labelOf } from './words.ts';

export interface BacklogFile {
  /** From the backlog folder, as in `tasks/task-1 - A title.md`. */
  path: string;
  text: string;
}

/** Where a task lies can say more than its status does. */
const FOLDERS: Record<string, ForeignStatus | null> = {
  tasks: null,
  completed: { status: 'completed', said: 'completed' },
  drafts: { status: 'blocked', said: 'draft' },
  'archive/tasks': { status: 'cancelled', said: 'archived' },
};

/** Backlog.md's own marks around the parts that it rewrites. */
const MARKER = /^<!-- [A-Z_:]+:(?:BEGIN|END) -->\n/gm;

/** Most values are, and YAML takes long to say so. */
const PLAIN = /^(?:(\w[\w .,/()-]*)|'([^'\n]+)'|\[\])$/;

export const BACKLOG_FOLDERS: string[] = Object.keys(FOLDERS);

/** Each key is read by itself, because real files hold what YAML forbids, such as `assignee: @sam`. */
function readValues(typed: string): string[] {
  const plain = PLAIN.exec(typed.trim());
  if (plain !== null) return [plain[1] ?? plain[2] ?? []].flat();
  const document = parseDocument(`value:${typed}`, { schema: 'failsafe' });
  const value: unknown = document.errors.length > 0 ? typed.trim() : document.toJS().value;
  return [value].flat().flatMap((one) => (typeof one === 'string' && one !== '' ? [one] : []));
}

/** Only the sections that name criteria are parsed: the notes around them may be long. */
function criteriaIn(body: string): string[] {
  const sections = body.split(/^(?=## )/m);
  const isCriteria = (section: string): boolean =>
    section
      .split('\n')
      .some((line) => labelOf(/^#+ (.*)/.exec(line)?.[1] ?? splitLabelLine(line)?.name ?? '') === 'criteria');
  const wanted = /```|~~~/.test(body) ? sections : sections.filter(isCriteria);
  return valuesOf(findFields(readPage(wanted.join('')).lines), 'criteria');
}

function readTask({ path, text }: BacklogFile): { task: ForeignTask; parent: string | undefined } {
  const { entries, body } = splitRoleFile(`${normalText(text)}\n`);
  const values = (key: string): string[] =>
    (entries ?? []).flatMap((entry) => (entry.key.toLowerCase() === key ? readValues(entry.text) : []));
  const [, folder = '', fileId = null, fileTitle = path] = /^(.*)\/(?:(\S+\d) - )?(.*)\.md$/i.exec(path) ?? [];
  const oldId = values('id')[0] ?? fileId;
  const own = chooseStatus(values('status'));
  const others = (entries ?? []).filter(({ key, text }) => !['id', 'title'].includes(key) && text.trim() !== '[]');
  const task: ForeignTask = {
    place: path,
    // The ID of an archived task is free to be given out again.
    oldId: oldId !== null && folder.startsWith('archive') ? `archive:${oldId}` : oldId,
    title: values('title')[0] ?? fileTitle,
    section: null,
    state: own.status === 'completed' ? own : (FOLDERS[folder] ?? own),
    priority: readPriority(values('priority')[0] ?? ''),
    dependsOn: values('dependencies'),
    blocks: [],
    criteria: criteriaIn(body).map((criterion) => criterion.replace(/^#\d+ /, '')),
    createdAt: timeOf(values('created_date')[0]),
    completedAt: null,
    text: [body.replace(MARKER, '').trim(), others.map(({ key, text }) => `${key}:${text}`).join('\n')]
      .filter(Boolean)
      .join('\n\n'),
  };
  return { task, parent: values('parent_task_id')[0] };
}

export function readBacklog(files: BacklogFile[]): ForeignQueue {
  const read = files.map(readTask);
  const tasks = read.map(({ task }) => task);
  const find = referenceFinder(tasks);
  for (const [reference, family] of groupBy(read, ({ parent }) => parent ?? null)) {
    const [parent] = find(reference);
    if (parent === undefined) continue;
    const children = family.map(({ task }) => task);
    const inherited = parent.dependsOn.filter((other) => !find(other).some((task) => children.includes(task)));
    for (const child of children) linkSubtask(parent, child, inherited);
  }
  return { tasks, rest: '' };
}
