// Format 1 had a message's kind in its sender's name or its first words, and its task in those words.
import { writeFieldList } from '../../../format/field-list.ts';
import { MESSAGE_LABELS } from '../../../format/inbox.ts';
import type { Step } from '../step.ts';
import { rewrite } from './rewrite.ts';

const OWNERS: string = 'records/for-the-owner.md';
const MESSAGE = /^(## +\d{4}-\d\d-\d\dT[\d:]+Z from )([\w-]+)(?: \((reply|answered)\))? *\n\n?(>.*)/gm;

function withFields(text: string, isOwners: boolean): string {
  return text.replace(MESSAGE, (whole, start: string, from: string, said: string | undefined, first: string) => {
    const blocked = from === 'crewtab' ? /^> Blocked: (TASK-\d+) /.exec(first)?.[1] : undefined;
    const asked = isOwners && said !== 'reply' && from !== 'crewtab' ? /^> (TASK-\d+): /.exec(first)?.[1] : undefined;
    const fields = writeFieldList(MESSAGE_LABELS, { kind: blocked ? 'blocker' : said, task: blocked ?? asked });
    return fields.length === 0 ? whole : [start + from, fields.join('\n'), first].join('\n\n');
  });
}

export const messageFields: Step = {
  what: 'Messages have their kind and their task as fields',
  edit({ files }): void {
    const agents = files.list('queues').filter((name) => !name.startsWith('.'));
    for (const path of [OWNERS, ...agents.map((agent) => `queues/${agent}/INBOX.md`)]) {
      rewrite(files, path, (text) => withFields(text, path === OWNERS));
    }
  },
};
