// The words of a complaint that say what it is about.
import { stemmer } from 'stemmer';

const words = (text: string): string[] => text.split(/\s+/);

const FILLER: Set<string> = new Set(
  words(`a about after again all also always an and another any are as at be because been before being but by can cannot
  could couldn did didn do does doesn don each even ever every few for from get got had has have how i if in into is isn
  it its just keep kept let lot made make many me more most much my need never new no nobody none not nothing now of off
  often on once one only or other our out over really same several should since so some still than that the their them
  then there these they this three through to too twice two until up us use used very was wasn way we went were what
  when where whether which while who whole why will with without won would
  four five six seven eight nine ten fifteen twenty thirty forty hundred dozen`),
);

/** Words that people swap for one another. The first stands for the rest. */
const ALIKE: string[] = [
  'flaky flake flakiness intermittent intermittently random randomly sporadic sporadically nondeterministic unreliable',
  'slow slowly sluggish forever ages minute hour long',
  'fail failure error break broke broken crash red',
  'outdated stale obsolete old',
  'unclear vague ambiguous confusing',
  'missing lack absent undocumented',
  'docs doc documentation readme guide',
  'database db postgres mysql',
  'dependency deps package',
  'config configuration settings',
  'environment env',
  'credential token password secret',
  'throttle 429 ratelimit quota',
  'e2e endtoend',
  'test spec suite',
];

const SAME: Map<string, string> = new Map(
  ALIKE.map(words).flatMap((group) =>
    group.map((word): [string, string] => [stemmer(word), stemmer(group[0] ?? word)]),
  ),
);

/** In most complaints about software, so two that share only these are not alike. */
const COMMON: Set<string> = new Set(
  words(`test fail slow time task work run ran take took file code change fix add wait find found try problem issue hard
  wrong missing outdated ask write written lost spent first start check session project team half day main`).map(
    stemmer,
  ),
);

export function termsOf(text: string): string[] {
  const joined = text.toLowerCase().replace(/\b(end)[ -](to)[ -](end)\b|\b(rate)[ -](limit)/g, '$1$2$3$4$5');
  const found = joined.replace(/\btask-\d+/g, '').match(/[\p{L}\d]{2,}/gu) ?? [];
  const terms = found.filter((word) => !FILLER.has(word) && !/^\d\d?[smh]?$/.test(word)).map(stemmer);
  return [...new Set(terms.map((term) => SAME.get(term) ?? term))];
}

export const weightOf = (term: string): number => (COMMON.has(term) ? 0.3 : 1);
