// In format 1 a question had no ID: any message from the owner answered all that its agent had asked.
import { writeFieldList } from '../../../format/field-list.ts';
import { highestQuestion, MESSAGE_LABELS, questionId, readInbox } from '../../../format/inbox.ts';
import { QUESTION_TRAILER } from '../../git/trailers.ts';
import type { Step } from '../step.ts';
import { rewrite } from './rewrite.ts';

const OWNERS: string = 'records/for-the-owner.md';
/** A message with no kind and no ID. */
const QUESTION = /^(## +\d{4}-\d\d-\d\dT[\d:]+Z from ([\w-]+)) *\n\n?(?:(- \*\*Task\*\*: .*)\n\n)?(?=>)/gm;

function withIds(text: string): string {
  let number = highestQuestion(readInbox(text));
  return text.replace(QUESTION, (whole, heading: string, from: string, task?: string) => {
    if (from === 'crewtab') return whole;
    const fields = [...writeFieldList(MESSAGE_LABELS, { id: questionId(++number) }), ...(task ? [task] : [])];
    return `${heading}\n\n${fields.join('\n')}\n\n`;
  });
}

export const questionIds: Step = {
  what: 'Open questions have IDs',
  edit: ({ files }): void => rewrite(files, OWNERS, withIds),
  async trailers({ files }): Promise<[string, string][]> {
    const highest = highestQuestion(readInbox(files.read(OWNERS)));
    return highest > 0 ? [[QUESTION_TRAILER, String(highest)]] : [];
  },
};
