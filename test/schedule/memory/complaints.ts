// Model-written and model-labelled. Each inner list is one pain, as "what hurt | why | proposed fix".

/** The word lists and thresholds were chosen with these in view. */
export const SEEN: string[][] = [
  [
    'The checkout e2e test failed twice at random and passed on a rerun | It races the payment stub | Wait for the stub to be ready',
    'Flaky end-to-end test in checkout cost me two runs | Timing | Quarantine the test',
    'Checks went red intermittently on the checkout spec though I never touched it | A race | Make the spec deterministic',
  ],
  [
    'npm install takes eight minutes in every new worktree | No cache | Share the npm cache between worktrees',
    'Installing dependencies in the fresh worktree was very slow | Everything is downloaded again | Cache node_modules',
    'Lost a quarter of the session waiting for packages to install | Cold cache | Keep a warm package cache',
  ],
  [
    'The acceptance criteria were too vague to know when I was finished | Written in a hurry | Ask for measurable criteria',
    'Unclear criteria, so I had to guess what the reviewer wanted | | The manager should write checkable criteria',
    'Rejected because I read an ambiguous acceptance criterion differently | | Give examples in criteria',
  ],
  [
    'The staging API token had expired so I could not verify the deploy | Nobody rotates it | Rotate the token automatically',
    'Got 401 from staging, the credentials are stale | They expire weekly | Renew the staging credentials',
  ],
  ['The unit tests take a long time to run | Too many snapshots | Run them in parallel'],
  ['Seeding the test database takes ten minutes | | Keep a seeded snapshot'],
  ['The test server takes ten minutes to show a new draft | | Reload on save'],
  ['The checkout page has no design for mobile | Never drawn | Ask for a mockup'],
  ['The API docs are outdated and list removed endpoints | Written by hand | Generate them'],
  ['The image cache on staging served old thumbnails | Long TTL | Purge on upload'],
  ['The review took a long time and the task had to wait | One reviewer | Add a second reviewer'],
  ['A test failed because the time zone on this machine is not UTC | Local dates | Set TZ in the script'],
];

/** Written at the same time, and never used to tune. */
export const HELD_OUT: string[][] = [
  [
    'Port 3000 was already in use so the dev server would not start | Another session had it | Pick a free port',
    'EADDRINUSE when starting the server for my tests | The port is hard-coded | Read the port from the environment',
    'My preview collided with another agent listening on the same port | Fixed port number | Use a random port',
  ],
  [
    'Merge conflicts in the lockfile sent my task back | Two tasks added packages | Regenerate the lockfile on merge',
    'package-lock.json conflicted with main again | Parallel dependency changes | Serialise dependency updates',
    'Had to resolve a huge conflict in the lock file by hand | | Regenerate it and do not merge it',
  ],
  [
    'GitHub rate limited my calls halfway through | No token is sent | Authenticate the requests',
    'Hit 429 responses from the GitHub API | Too many requests | Back off and cache',
    'Throttled by GitHub while listing releases | Anonymous quota | Use a token',
  ],
  [
    'The linter and the formatter disagree about quotes | Two configs | Keep one config',
    'Prettier rewrites what ESLint then rejects | Conflicting style settings | Turn off the ESLint style rules',
    'Formatting the code made lint fail | Their rules conflict | Align the lint and format configuration',
  ],
  [
    'Could not find how to run the migrations locally | Not in the README | Document the migration command',
    'No docs on applying database migrations, I had to read the source | Undocumented | Add a setup guide',
    'Guessing the migrate command wasted half the session | Missing documentation | Write it down',
  ],
  [
    'The disk filled up during the build | Old Docker images | Prune images nightly',
    'ENOSPC: no space left on device | Docker layers pile up | Clean Docker regularly',
  ],
  ['The build fails with a type error in the date picker | A bad upgrade | Pin the library'],
  ['The database migration locked the users table for minutes | No concurrent index | Build indexes concurrently'],
  ['The GitHub issue for this task had no steps to reproduce | No template | Add an issue template'],
  ['The server logs are too noisy to find the error | Debug level | Lower the log level'],
  ['The style guide for articles contradicts the brand voice | Two authors | Merge the two'],
  ['The Docker image has an old Node version | Base image not updated | Bump the base image'],
  ['Tests fail when run in a different order | Shared state | Reset between tests'],
  ['The task was too large for one session | Not split | Split tasks up front'],
];
