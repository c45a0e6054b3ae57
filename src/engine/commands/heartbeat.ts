import * as z from 'zod/mini';
import { command } from '../../commands/command.ts';
import { described, name } from '../../commands/inputs.ts';
import { beat, type Heartbeat } from '../heartbeat/beat.ts';

export const heartbeat = command({
  name: 'heartbeat',
  summary: "Do an agent's upkeep, triage if there is something new to judge, and start what is ready",
  callers: ['owner'],
  input: z.strictObject({ agent: described(name, "The agent. The manager's heartbeat starts sessions for everyone") }),
  run: (context, { agent }): Promise<Heartbeat> => beat(context, agent),
});
