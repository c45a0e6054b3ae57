// Apart from the other session commands, because cron runs it all day and it needs none of them.
import { heartbeat } from '../../engine/commands/heartbeat.ts';
import { describeHeartbeat } from '../../engine/commands/run.ts';
import { type CliCommand, cliCommand } from '../cli-command.ts';

export const HEARTBEAT: CliCommand = cliCommand(heartbeat, {
  positional: ['agent'],
  examples: ['heartbeat sage'],
  text: describeHeartbeat,
});
