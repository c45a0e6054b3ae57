import { expect, test } from 'vitest';
import { groupComplaints } from '../../../src/schedule/memory/group-complaints.ts';
import { HELD_OUT, SEEN } from './complaints.ts';

/** Counts pairs of complaints, which arrive with the pains interleaved. */
function score(pains: string[][]) {
  const items = pains
    .flatMap((texts, pain) =>
      texts.map((text, turn) => {
        const [hurt, why, fix] = text.split('|');
        return { hurt, why, fix, pain, turn };
      }),
    )
    .sort((a, b) => a.turn - b.turn);
  const pairs = (list) => list.flatMap((a, at) => list.slice(at + 1).map((b) => a.pain === b.pain));
  const grouped = groupComplaints(items).flatMap(pairs);
  const count = (list, value) => list.filter((same) => same === value).length;
  return {
    found: count(grouped, true),
    alike: count(pairs(items), true),
    confused: count(grouped, false),
    unrelated: count(pairs(items), false),
  };
}

test('paraphrases are grouped, and complaints that only share common words rarely are', () => {
  // Two slow tests are confused: each complaint has "snapshot" in it, in another sense.
  expect(score(SEEN)).toEqual({ found: 10, alike: 10, confused: 1, unrelated: 161 });
});

test('on complaints that it was not tuned on, it does as well as the manual says', () => {
  expect(score(HELD_OUT)).toEqual({ found: 9, alike: 16, confused: 2, unrelated: 284 });
});
