import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/build.ts',
    testTimeout: 90_000,
    hookTimeout: 90_000,
    // Most tests wait on other processes, so one worker for each core would leave the cores idle.
    maxWorkers: availableParallelism() + 1,
  },
});
