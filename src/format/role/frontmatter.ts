// Claude Code loads frontmatter that is not strict YAML, so each key is read by itself: a colon in the
// description then cannot take `tools` down with it.

import type { Slip } from '../../team/read-yaml.ts';
import { blockParser } from '../block-parser.ts';

export interface Entry {
  key: string;
  line: number;
  /** All after the colon, up to the next key. */
  text: string;
}

export interface RoleFile {
  /** Null if the file has no frontmatter. */
  entries: Entry[] | null;
  body: string;
  bodyLine: number;
  slips: Slip[];
}

const DASHES = /^\s*-{3,}\s*$/;
const CLOSING = /^(-{3,}|\.{3})\s*$/;
const KEY = /^["']?([A-Za-z][\w-]*(?: [\w-]+)?)["']?[ \t]*:(.*)$/;
const EXAMPLE = 'Example: tools: Read, Grep';

const parser = blockParser({ type: 'yaml', marker: '-', anywhere: true });
const says = (line: string): boolean => !/^\s*(#|$)/.test(line);

/** The lines up to the last fence, with the fences and the margin as remark expects them. */
function tidyFences(lines: string[]): string[] {
  const opening = lines.findIndex((line) => DASHES.test(line));
  if (opening < 0) return [];
  const first = lines.slice(opening + 1).find(says) ?? '';
  const margin = new RegExp(`^[ \\t]{0,${first.length - first.trimStart().length}}`);
  const tidy = lines.map((line, at) => {
    if (at <= opening) return at === opening ? '---' : line.trimStart();
    return line.replace(margin, '').replace(CLOSING, '---');
  });
  return tidy.slice(0, tidy.lastIndexOf('---') + 1);
}

export function splitRoleFile(text: string): RoleFile {
  const lines = text.split('\n');
  const tidy = tidyFences(lines);
  // A title and comments may come before the opening dashes.
  const blocks = parser.parse(tidy.join('\n')).children;
  const block = blocks.find(({ position }) => !/^(#|<!--)/.test(tidy[(position?.start.line ?? 1) - 1] ?? ''));
  const opening = block?.position?.start.line ?? 0;
  const hasKeys = KEY.test(lines.slice(opening).find(says)?.trim() ?? '');
  // Under a title, dashes that no key follows are a rule in the prompt.
  if (tidy[opening - 1] !== '---' || (block !== blocks[0] && !hasKeys)) {
    return { entries: null, body: text, bodyLine: 1, slips: [] };
  }

  const entries: Entry[] = [];
  const slips: Slip[] = [];
  const closing = block?.type === 'yaml' ? (block.position?.end.line ?? opening) : opening;
  if (closing === opening) {
    const help = ['End it with a line of three dashes: ---'];
    slips.push({ line: opening, column: 1, message: 'the frontmatter is never closed', help });
  }
  for (const [index, written] of tidy.slice(opening, closing - 1).entries()) {
    const [, key, rest = ''] = KEY.exec(written) ?? [];
    const last = entries.at(-1);
    const line = opening + 1 + index;
    if (key !== undefined) entries.push({ key, line, text: rest });
    else if (last !== undefined) last.text += `\n${written}`;
    else if (says(written)) {
      slips.push({ line, column: 1, message: 'the frontmatter needs a key and a colon here', help: [EXAMPLE] });
    }
  }
  return { entries, body: lines.slice(closing).join('\n'), bodyLine: closing + 1, slips };
}
