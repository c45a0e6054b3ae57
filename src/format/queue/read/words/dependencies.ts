// The ways people list the tasks that one waits for.
import { taskId } from '../../../../task/task.ts';
import { meansNothing, splitRemark } from './spelling.ts';

const ID = /(?<![\p{L}\p{N}])(?:tasks?[ _#‑–-]{0,3}|#)?0{0,9}(\d{1,9})(?![\p{L}\p{N}]|\.\d)/giu;
const LINK_TARGET = /(?<=\])\([^()]*\)/g;
const REMARK = /\([^()]*\)|(?<=\d[*_`\]]{0,4})(?::| ?[—–]| --?) .*/gs;
const BETWEEN = /\band\b|\[[ x]\]|[\s,;&+.*_`~[\]✅]/giu;

export function namesATask(text: string): boolean {
  return /task[ _#‑–-]{0,3}\d/i.test(text);
}

function readLine(line: string): string[] | null {
  if (meansNothing(splitRemark(line).value) && !namesATask(line)) return [];
  // A remark that names a task may be one more dependency, or the end of a range, so it is not passed over.
  const list = line
    .replace(LINK_TARGET, '')
    .replace(REMARK, (remark) => (namesATask(remark) || !/\p{L}|✅/u.test(remark) ? remark : ' '));
  if (list.includes('..') || list.replace(ID, ' ').replace(BETWEEN, '') !== '') return null;
  return [...list.matchAll(ID)].map(([, digits]) => taskId(Number(digits)));
}

/** Null if any part is not a task's ID. */
export function readDependencies(items: string[]): string[] | null {
  const lists = items.flatMap((item) => item.split('\n')).map(readLine);
  return lists.includes(null) ? null : [...new Set(lists.flatMap((ids) => ids ?? []))];
}
