import { pause } from '../../commands/sessions/pause.ts';
import { resume } from '../../commands/sessions/resume.ts';
import { stop } from '../../commands/sessions/stop.ts';
import { dispatch } from '../../engine/commands/dispatch.ts';
import { publish } from '../../engine/commands/publish.ts';
import { run } from '../../engine/commands/run.ts';
import { supervise } from '../../engine/commands/supervise.ts';
import { mcp } from '../../mcp/command.ts';
import { describePause, type Pause } from '../../schedule/pauses.ts';
import { type CliCommand, cliCommand } from '../cli-command.ts';
import { taskLine } from '../views/task.ts';
import { HEARTBEAT } from './heartbeat.ts';

const pauseList = (pauses: Pause[]): string => pauses.map(describePause).join('\n') || 'Nothing is paused.';

export const SESSIONS: CliCommand[] = [
  HEARTBEAT,
  cliCommand(dispatch, {
    positional: ['agent', 'id'],
    examples: ['dispatch sage', 'dispatch sage TASK-35'],
    text: ({ agent, task }) => `Started ${agent} on ${task}. Follow it with: crewtab logs ${task} --follow`,
  }),
  cliCommand(run, {
    examples: ['run', 'run --until-idle'],
    text: (_, { untilIdle }) => (untilIdle ? 'Nothing is running, and nothing can start now. See crewtab status.' : ''),
  }),
  cliCommand(stop, { positional: ['id'], examples: ['stop TASK-35'], text: taskLine }),
  cliCommand(pause, {
    positional: ['agent'],
    examples: ['pause', 'pause sage --now --reason "Rewriting the role"'],
    text: pauseList,
  }),
  cliCommand(resume, { positional: ['agent'], examples: ['resume', 'resume sage'], text: pauseList }),
  cliCommand(mcp, { examples: ['-C ~/my-team mcp'], text: () => '' }),
  cliCommand(supervise, { positional: ['session'], examples: [], hidden: true, text: () => '' }),
  cliCommand(publish, {
    positional: ['project'],
    examples: ['publish', 'publish site'],
    text: ({ project, outcome, detail }) => `${project}: ${outcome}${detail && `, ${detail}`}`,
    failed: ({ outcome }) => outcome === 'failed',
  }),
];
