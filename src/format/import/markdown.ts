// Decides which headings of a foreign file are tasks, and which are sections that hold tasks.
import { isBlank } from '../queue/read/lines.ts';
import { findFields, type Surroundings, taskFrom } from './fields.ts';
import type { ForeignQueue } from './foreign-task.ts';
import { type FoundTask, itemTasks, rowTasks } from './listed-tasks.ts';
import { type Line, readClosedPage, textOf } from './page.ts';
import { idKey } from './references.ts';
import { readTitleLine, type TitleLine } from './title-line.ts';
import { chooseStatus, isGuidance, labelOf, NO_STATUS, sectionStatus } from './words.ts';

interface Section {
  /** Null for the file as a whole. */
  line: Line | null;
  level: number;
  name: string;
  head: TitleLine;
  /** Its lines down to the next heading. A subheading such as `Status` is one of them. */
  own: Line[];
  children: Section[];
}

const FIELD_HEADINGS: unknown[] = ['status', 'priority', 'dependsOn', 'criteria'];

function sectionTree(lines: Line[]): Section {
  const file: Section = { line: null, level: 0, name: '', head: readTitleLine(''), own: [], children: [] };
  let path = [file];
  for (const line of lines) {
    const { level = 0, text: name = '' } = line.heading ?? {};
    const current = path.at(-1) ?? file;
    const isField = level > current.level && current.level > 1 && FIELD_HEADINGS.includes(labelOf(name));
    if (line.heading === null || isField) {
      current.own.push(line);
      continue;
    }
    const section = { line, level, name, head: readTitleLine(name), own: [], children: [] };
    path = path.filter((above) => above.level < level);
    path.at(-1)?.children.push(section);
    path.push(section);
  }
  return file;
}

const isTemplate = ({ name, head }: Section): boolean => isGuidance(name) || head.placeholder;

/** It has an ID, a status or another field that only a task has. */
function isMarked(section: Section): boolean {
  const { level, head, own } = section;
  if (level === 0 || isTemplate(section)) return false;
  // The file's title may have an ID too: that of the project.
  if (head.keyed) return level > 1 || !holdsTasks(section);
  if (holdsTasks(section)) return false;
  // A list of tasks has their fields nested in it.
  const fields = findFields(own.filter(({ inList, item }) => item || !inList));
  const hasFields = fields.some(([label]) => FIELD_HEADINGS.includes(label));
  const tagged = head.statuses.length > 0 && sectionStatus(head.title) === null;
  return (hasFields || tagged) && !(listsTasks(section) && (level === 1 || !hasFields));
}

function holdsTasks({ children }: Section): boolean {
  return children.some((child) => !isTemplate(child) && (isMarked(child) || holdsTasks(child)));
}

function listsTasks({ own, children, level }: Section): boolean {
  const anywhere = { section: null, statusSection: null };
  // A checklist below a description is the steps of one task.
  const opening = level === 1 || own.find(({ text }) => !isBlank(text))?.inList;
  const listed = rowTasks(own, anywhere).length > 0 || (opening && itemTasks(own, anywhere, false).length > 0);
  return Boolean(listed) || (children.some(listsTasks) && (level === 1 || own.every(({ text }) => isBlank(text))));
}

function allLines({ line, own, children }: Section): Line[] {
  return [...(line === null ? [] : [line]), ...own, ...children.flatMap(allLines)];
}

interface Walk {
  /** Some heading in the file is clearly a task, so its plain bullets are prose. */
  headed: boolean;
  /** Any heading with no tasks under it is a task. */
  lastResort: boolean;
}

function headingTasks(section: Section, around: Surroundings, walk: Walk): FoundTask[] {
  const nested = section.children.filter((child) => isMarked(child) || holdsTasks(child));
  const body = [...section.own, ...section.children.filter((child) => !nested.includes(child)).flatMap(allLines)];
  const lines = [...(section.line === null ? [] : [section.line]), ...body];
  const task = { ...taskFrom(section.head, findFields(body), around), text: textOf(body), lines };
  return [task, ...nested.flatMap((child) => tasksIn(child, { ...around, section: section.name }, walk))];
}

function tasksIn(section: Section, around: Surroundings, walk: Walk): FoundTask[] {
  if (isTemplate(section)) return [];
  const { name, level, own, children, head } = section;
  const namesStatus = sectionStatus(name) !== null;
  const mayBeTask = around.statusSection !== null || (walk.lastResort && level > 1);
  const isPlainTask = mayBeTask && !namesStatus && !holdsTasks(section) && !listsTasks(section);
  if (isMarked(section) || isPlainTask) return headingTasks(section, around, walk);
  // `Phase 1 ✅` says of its tasks what `Done` does.
  const statusSection = namesStatus ? name : (head.statuses[0] ?? around.statusSection);
  const inside = { section: name || null, statusSection };
  const listed = [...rowTasks(own, inside), ...itemTasks(own, inside, !walk.headed)];
  // A title such as `Backlog` names the file. It does not make ready what stands under its other headings.
  const isTitle = level === 1 && sectionStatus(name) === 'queued';
  const below = isTitle ? { ...inside, statusSection: null } : inside;
  return [...listed, ...children.flatMap((child) => tasksIn(child, below, walk))];
}

/** A row or an item with the ID of a heading's task is that task again, in an overview. */
function withoutOverview(found: FoundTask[]): FoundTask[] {
  const isHeaded = ({ lines }: FoundTask): boolean => Boolean(lines[0]?.heading);
  const headed = new Map(found.flatMap((task) => (isHeaded(task) && task.oldId ? [[idKey(task.oldId), task]] : [])));
  return found.filter((task) => {
    const full = isHeaded(task) || task.oldId === null ? undefined : headed.get(idKey(task.oldId));
    if (full === undefined) return true;
    const [own, listed] = [full.state, task.state];
    if (own.status === null && own.why === NO_STATUS) full.state = listed;
    else if (own.status !== null && listed.status !== null && own.status !== listed.status) {
      full.state = chooseStatus([own.status, listed.status]);
    }
    full.priority ??= task.priority;
    full.dependsOn.push(...task.dependsOn);
    return false;
  });
}

const sectionsIn = (section: Section): Section[] => section.children.flatMap((child) => [child, ...sectionsIn(child)]);

/** Where the tasks are headings with IDs, the only others are headings beside them that have a status or fields. */
function withoutGuesses(found: FoundTask[], file: Section): FoundTask[] {
  const byLine = new Map(sectionsIn(file).map((section) => [section.line, section]));
  const headings = new Map(found.map((task) => [task, byLine.get(task.lines[0] ?? null)]));
  const keyed = [...headings.values()].flatMap((section) => (section?.head.keyed ? [section] : []));
  // One heading such as `S3 buckets` is no scheme of IDs.
  if (keyed.length < 2 && !/[-_ #]/.test(keyed[0]?.head.oldId ?? '')) return found;
  const levels = new Set(keyed.map(({ level }) => level));
  return found.filter((task) => {
    const section = headings.get(task);
    return section !== undefined && levels.has(section.level) && (isMarked(section) || task.state.status !== null);
  });
}

export function readMarkdown(markdown: string, name: string): ForeignQueue {
  const lines = readClosedPage(markdown, name);
  const file = sectionTree(lines);
  const search = (lastResort: boolean): FoundTask[] =>
    tasksIn(file, { section: null, statusSection: null }, { headed: holdsTasks(file), lastResort });
  const clear = search(false);
  const found = withoutGuesses(withoutOverview(clear.length > 0 ? clear : search(true)), file);
  const taken = new Set(found.flatMap((task) => task.lines.map(({ number }) => number)));
  const rest = lines.filter(({ number }) => !taken.has(number));
  return {
    tasks: found.map(({ lines: [first], ...task }) => ({ ...task, place: `${name}:${first?.number}` })),
    rest: rest.every(({ heading, text }) => heading !== null || isBlank(text)) ? '' : textOf(rest),
  };
}
