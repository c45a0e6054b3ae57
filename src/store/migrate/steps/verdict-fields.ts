// Format 1 had a verdict only in its headline. Headline and detail stay, so that none is posted to GitHub again.
import { VERDICT_LABELS } from '../../../format/feedback.ts';
import { writeFieldList } from '../../../format/field-list.ts';
import type { Step } from '../step.ts';
import { rewrite } from './rewrite.ts';

const ENTRY = /^(## \S+ (.*))(\n\n- \*\*Verdict\*\*.*(?:\n- .*)*)?(\n\n(`{3,})\n([\s\S]*?)\n\5$)?/gm;
const VERDICT = /^(Approved|Rejected) by ([\w-]+)(?:, in place of ([\w-]+))?/;

function withFields(text: string): string {
  let commit: string | undefined;
  return text.replace(ENTRY, (whole, heading: string, headline: string, fields?: string, block: string = '') => {
    commit = /^Checks passed on (\w+)/.exec(headline)?.[1] ?? commit;
    const [, word, by, inPlaceOf] = VERDICT.exec(headline) ?? [];
    if (word === undefined || fields !== undefined) return whole;
    const githubReview = by === 'crewtab' ? /\(GitHub review (\d+)\)/.exec(block)?.[1] : undefined;
    const list = writeFieldList(VERDICT_LABELS, { result: word.toLowerCase(), by, inPlaceOf, commit, githubReview });
    return `${heading}\n\n${list.join('\n')}${block}`;
  });
}

export const verdictFields: Step = {
  what: 'Verdicts have fields in the review files',
  edit({ files }): void {
    for (const name of files.list('workspace')) {
      if (/^TASK-\d+-review\.md$/.test(name)) rewrite(files, `workspace/${name}`, withFields);
    }
  },
};
