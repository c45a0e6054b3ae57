// Tells a file whose writing stopped early from one whose end a person edited.
import { readHeading } from '../read/heading.ts';

/** `ragged`: inside a line, or short of its ending. `task` and `tasks`: on a line inside a task, or between two. */
export type Cut = 'ragged' | 'task' | 'tasks';

const isTaskHeading = (line: string): boolean => line.startsWith('#') && Boolean(readHeading(line)?.task);
const plain = (text: string): string => `\n${text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')}`;

/** How `saved` stops where `whole` goes on. Only its last section is compared, as it may hold edits above that. */
export function findCut(savedText: string, wholeText: string): Cut | null {
  // A cut inside a character reads as U+FFFD.
  const [saved, whole] = [plain(savedText).replace(/\uFFFD$/, ''), plain(wholeText)];
  const lines = saved.split('\n');
  const last = lines.slice(Math.max(1, lines.findLastIndex(isTaskHeading))).join('\n');
  const heading = saved.slice(saved.lastIndexOf('\n#') + 1);
  const ending = [last, ...(heading.includes('\n') ? [] : [heading])].find((end) => whole.includes(`\n${end}`));
  if (ending === undefined) return null;
  const rest = whole.slice(whole.indexOf(`\n${ending}`) + ending.length + 1);
  const lost = rest.split('\n').filter((line) => line.trim() !== '');
  if (lost.length === 0) return null;
  if (!saved.endsWith('\n') && !rest.startsWith('\n')) return lost.length > 1 || whole.endsWith('\n') ? 'ragged' : null;
  if (lost[0]?.startsWith('#') && lost.some(isTaskHeading)) return 'tasks';
  // The last lines of the last task are an ordinary thing to delete, unless they say what state it is in.
  const grave = lost.some((line) => isTaskHeading(line) || /^\W*status\b/i.test(line));
  return grave || (!saved.endsWith('\n') && whole.endsWith('\n')) ? 'task' : null;
}
