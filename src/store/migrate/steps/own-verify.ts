// In format 1, "Verify: look at it on a phone" was a note. Now it would be run as a command.
import { queuePath } from '../../files/layout.ts';
import type { Step } from '../step.ts';

const LABEL = /^([^\p{L}\r\n]*)verify(?=[*_`]{0,2}(?: ?[:：]| [—–-] |\s*$))/iu;

export const ownVerify: Step = {
  what: 'Notes that were labelled "Verify" are labelled "To verify"',
  async edit({ files, queues }): Promise<void> {
    for (const agent of files.list('queues').filter((name) => !name.startsWith('.'))) {
      const path = queuePath(agent);
      const text = files.peek(path) ?? '';
      if (!/verify/i.test(text) || !files.isWritable(path)) continue;
      const { tasks } = await queues.parse({ agent, path });
      // Only this release makes parts, and their Verify is meant.
      const isOwn = (line: number): boolean => {
        const task = tasks.findLast((one) => one.line <= line);
        return task !== undefined && task.verify.length > 0 && task.partOf === null;
      };
      const lines = text.split(/(?<=\n|\r(?!\n))/);
      files.write(path, lines.map((line, at) => (isOwn(at + 1) ? line.replace(LABEL, '$1To verify') : line)).join(''));
    }
  },
};
