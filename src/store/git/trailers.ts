// What a commit says to crewtab. Its subject, and the text of its notices, are for people only.
import { type NewNotice, type NoticeFields, noticeFields } from '../../task/notices.ts';

type Trailer = [key: string, value: string];

/** As in `Worked-On: TASK-7 sage`. */
export const WORK_TRAILER: string = 'Worked-On';

/** A task's ID, then a key for each thing on it that the commit's maker had before them. */
export const HEARD_TRAILER: string = 'Heard';

/** Names a task whose merges until then are undone. */
export const REVERTED_TRAILER: string = 'Reverted';

/** On each commit that gives a question its number. */
export const QUESTION_TRAILER: string = 'Highest-Question';

/** Marks the commits that are read differently from the rest. */
export const CHANGE_TRAILER: string = 'Change';
export const HAND_EDIT: string = 'hand-edit';
export const ARCHIVING: string = 'archive';

/** As in `Notice-Fields: 1 kind=review agent=sage task=TASK-7`, for the commit's first notice. */
const FIELDS_TRAILER: string = 'Notice-Fields';

/** The trailers that add a notice to a commit which has these already. */
export function noticeTrailers(notice: NewNotice, earlier: Trailer[]): Trailer[] {
  const { text, ...fields } = typeof notice === 'string' ? { text: notice } : notice;
  const texts = earlier.flatMap(([key, value]) => (key === 'Notice' ? value : []));
  if (texts.includes(text)) return [];
  const pairs = Object.entries(fields).map((pair) => pair.join('='));
  const described: Trailer[] = pairs.length > 0 ? [[FIELDS_TRAILER, [texts.length + 1, ...pairs].join(' ')]] : [];
  return [['Notice', text], ...described];
}

export function noticesIn(trailers: (key: string) => string[]): { text: string; fields: NoticeFields | null }[] {
  const described = trailers(FIELDS_TRAILER).map((value) => value.split(' '));
  return trailers('Notice').map((text, at) => {
    const [, ...pairs] = described.find(([number]) => Number(number) === at + 1) ?? [];
    const fields = noticeFields.safeParse(Object.fromEntries(pairs.map((pair) => pair.split('='))));
    return { text, fields: fields.data ?? null };
  });
}
