import type { Step } from '../step.ts';

const PATH: string = 'records/triage.md';

export const triageColumn: Step = {
  what: `${PATH}: the column news is now unread`,
  edit({ files }): void {
    const text = files.read(PATH);
    const head = /^[ \t]*\|(?=.*\bchoice *\|)(?=.*\bfailures *\|).*/gm;
    const renamed = text?.replace(head, (line) => line.replace(/(?<=\| *)news(?= *\|)/, 'unread'));
    if (renamed !== undefined && renamed !== text) files.write(PATH, renamed);
  },
};
