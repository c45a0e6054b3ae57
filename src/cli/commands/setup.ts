import { crontab } from '../../setup/crontab.ts';
import { demo } from '../../setup/demo/demo.ts';
import { doctor } from '../../setup/doctor/doctor.ts';
import { init } from '../../setup/init.ts';
import { type CliCommand, cliCommand } from '../cli-command.ts';
import { demoEnding, terminalAudience } from '../views/demo.ts';
import { diagnosisPage, newTeamPage, schedulePage } from '../views/setup.ts';

export const SETUP: CliCommand[] = [
  cliCommand(demo(terminalAudience), {
    teamless: true,
    examples: ['demo', 'demo --dashboard', 'demo --runner claude-code'],
    text: demoEnding,
    failed: ({ ok }) => !ok,
  }),
  cliCommand(init, { teamless: true, positional: ['dir'], examples: ['init ~/my-team', 'init'], text: newTeamPage }),
  cliCommand(crontab, { examples: ['crontab', 'crontab --install', 'crontab --uninstall'], text: schedulePage }),
  cliCommand(doctor, { examples: ['doctor', 'doctor --json'], text: diagnosisPage, failed: ({ ok }) => !ok }),
];
