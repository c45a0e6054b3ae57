// Finds what `import` was pointed at, and has the right reader read it.

import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { ForeignQueue } from '../../format/import/foreign-task.ts';
import { LIMITS } from '../../format/queue/read/parsed-queue.ts';
import { listFolder } from '../../os/files.ts';
import { placeOf } from '../../store/history/past-queues.ts';
import { Refusal } from '../../task/problem.ts';

export type ImportFormat = typeof import('../../format/import/index.ts');

const TASK_MASTER_FILES: string[] = ['tasks.json', 'tasks/tasks.json', '.taskmaster/tasks/tasks.json'];
const EXPECTED = 'Give a markdown file, a Backlog.md folder, a task-master tasks.json or the JSON of gh issue list.';

function readFile(path: string): string {
  if (statSync(path).size > LIMITS.queueCharacters) {
    throw new Refusal(`${path} is larger than ${LIMITS.queueCharacters / 1e6} MB`, ['Import it in parts.']);
  }
  const bytes = readFileSync(path);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Refusal(`${path} is not UTF-8 text`, ['Save it as UTF-8.']);
  return bytes.toString();
}

function readPath(format: ImportFormat, path: string): ForeignQueue {
  const name = basename(path);
  if (!statSync(path).isDirectory()) {
    const text = readFile(path);
    const isJson = /\.json$/i.test(name) || /^\s*\[\s*\{\s*"/.test(text);
    return isJson ? format.readJson(text, name) : format.readMarkdown(text, name);
  }
  const byNumber = new Intl.Collator('en', { numeric: true }).compare;
  for (const backlog of [join(path, 'backlog'), join(path, '.backlog'), name === 'tasks' ? dirname(path) : path]) {
    const paths = format.BACKLOG_FOLDERS.flatMap((folder) =>
      listFolder(join(backlog, folder))
        .filter((file) => /^(?!readme\.md$)[^.].*\.md$/i.test(file))
        .sort(byNumber)
        .map((file) => `${folder}/${file}`),
    );
    // task-master writes a markdown copy of each task beside its tasks.json.
    if (paths.length === 0 || existsSync(join(backlog, 'tasks/tasks.json'))) continue;
    return format.readBacklog(paths.map((file) => ({ path: file, text: readFile(join(backlog, file)) })));
  }
  const json = TASK_MASTER_FILES.map((file) => join(path, file)).find((file) => existsSync(file));
  return json === undefined ? { tasks: [], rest: '' } : readPath(format, json);
}

/** A relative path starts from the current folder, or else from the team's. */
export function readSource(format: ImportFormat, root: string, given: string): ForeignQueue & { name: string } {
  const path = [resolve(given), resolve(root, given)].find((candidate) => existsSync(candidate));
  if (path === undefined) throw new Refusal(`There is no ${given}`, [EXPECTED], 'not-found');
  if (placeOf(relative(root, realpathSync(path))) !== null) {
    throw new Refusal(`${given} is one of this team's own queues`, ['Move it out of queues/, then import it.']);
  }
  const queue = readPath(format, path);
  if (queue.tasks.length === 0) {
    throw new Refusal(`No tasks were found in ${given}`, [
      EXPECTED,
      'A task is a heading, a table row or a checklist item.',
    ]);
  }
  return { ...queue, name: basename(path) };
}
