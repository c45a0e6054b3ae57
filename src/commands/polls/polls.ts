import * as z from 'zod/mini';
import { readPolls } from '../../rules/messages/polls.ts';
import type { Poll } from '../../schedule/polls.ts';
import { openView } from '../../store/read/view.ts';
import { command } from '../command.ts';

export const polls = command({
  name: 'polls',
  summary: 'List the polls, newest first',
  callers: 'anyone',
  input: z.strictObject({}),
  run: async ({ root }): Promise<Poll[]> => readPolls(await openView(root)).reverse(),
});
