// The scripted model, as shell. It knows only what its prompt says.
const says = (words: string) => `grep -q '${words}' "$PROMPT"`;
const answer = (...actions: object[]) => `echo '${JSON.stringify({ actions })}'`;
const choose = (cases: [condition: string, script: string][], otherwise: string) =>
  `${cases.map(([condition, script]) => `if ${condition}; then ${script}`).join('\nel')}\nelse ${otherwise}; fi`;

const vote = (choice: string) => answer({ type: 'answer', poll: 'POLL-1', answer: choice });

export const TRIAGE = choose(
  [
    [
      says('Launch the pricing page'),
      answer(
        { type: 'add', agent: 'pax', title: 'Build the pricing page', criteria: ['Shows every plan'], key: 'page' },
        { type: 'add', agent: 'sage', title: 'Announce the prices', criteria: ['Links to it'], dependsOn: ['page'] },
      ),
    ],
    [
      says('TASK-101 → '),
      answer({ type: 'unblock', task: 'TASK-101', without: ['TASK-102'], reason: 'The schema can go first' }),
    ],
    [
      says('Insight: .*snapshot'),
      answer({ type: 'add', agent: 'riley', title: 'Keep a snapshot', criteria: ['Fast'] }),
    ],
    [`${says('POLL-1 from')} && [ "$CREWTAB_AGENT" = sage ]`, vote('no')],
    [says('POLL-1 from'), vote('yes')],
  ],
  answer(),
);

const reflect = (hurt: string, fix: string, confidence: number) =>
  `crewtab reflect --hurt '${hurt}' --fix '${fix}' --confidence ${confidence}`;
const task = (title: string) => says(`^TASK-[0-9]* (priority .): ${title}`);

export const WORK = `${choose(
  [
    [task('Build the pricing'), reflect('Seeding the test database takes ten minutes', 'Keep a seeded snapshot', 8)],
    [task('Announce'), reflect('The test server takes ten minutes to show a new draft', 'Reload on save', 6)],
    [task('Design the schema'), 'crewtab learn "Prices are kept in cents"'],
    [task('Write the importer'), reflect('Waited ages for the DB seed script', 'Seed fewer rows', 4)],
    [task('Load the old'), reflect('The database seed is so slow that I ran my checks once', 'Cache the seed', 5)],
  ],
  ':',
)}
echo "$CREWTAB_TASK" > result.txt
crewtab done "$CREWTAB_TASK" --summary Done`;
