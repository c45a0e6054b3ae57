// Gemini gives its tokens only for a turn that ends well. Its own record of the session has them as it goes.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { listFolder } from '../../../os/files.ts';
import { followLines } from '../follow-lines.ts';
import { readJsonLine } from '../json.ts';
import type { Run } from '../run.ts';

const count = z.catch(z.number(), 0);
const reply = z.object({
  id: z.string(),
  tokens: z.object({ input: count, output: count, cached: count, thoughts: count }),
});
type Tokens = z.infer<typeof reply>['tokens'];

const LONGEST_LINE: number = 4_000_000;

const inside = (folder: string): string[] => listFolder(folder).map((name) => join(folder, name));

export function meterGemini(run: Run, home: string): { catchUp(): void } {
  // A reply is written again whenever something is added to it.
  const replies = new Map<string, Tokens>();
  const records = new Map<string, (path: string) => void>();
  const total = (key: keyof Tokens): number => [...replies.values()].reduce((sum, tokens) => sum + tokens[key], 0);

  function take(line: string): void {
    const said = readJsonLine(reply, line);
    if (said) replies.set(said.id, said.tokens);
  }

  return {
    catchUp(): void {
      const paths = inside(join(home, '.gemini/tmp')).flatMap((project) => inside(join(project, 'chats')));
      for (const path of paths.filter((each) => each.endsWith('.jsonl'))) {
        const follow = records.get(path) ?? followLines(LONGEST_LINE, take);
        records.set(path, follow);
        follow(path);
      }
      if (replies.size === 0) return;
      const outputTokens = total('output') + total('thoughts');
      run.spend({ inputTokens: total('input'), cachedTokens: total('cached'), outputTokens, usd: null });
    },
  };
}
