import { crontab } from '../../setup/crontab.ts';
import { demo } from '../../setup/demo/demo.ts';
import { doctor } from '../../setup/doctor/doctor.ts';
import { init } from '../../setup/init/init.ts';
import { migrate } from '../../setup/migrate/migrate.ts';
import { type CliCommand, cliCommand } from '../cli-command.ts';
import { demoEnding, terminalAudience } from '../views/demo.ts';
import { diagnosisPage, migratedPage, newTeamPage, schedulePage } from '../views/setup.ts';

export const SETUP: CliCommand[] = [
  cliCommand(demo(terminalAudience), {
    teamless: true,
    examples: ['demo', 'demo --dashboard', 'demo --runner claude-code'],
    text: demoEnding,
    failed: ({ ok }) => !ok,
  }),
  cliCommand(init, {
    teamless: true,
    positional: ['dir'],
    examples: ['init', 'init --team ~/teams/shop', 'init ~/my-team'],
    text: newTeamPage,
  }),
  cliCommand(migrate, {
    positional: ['dir'],
    examples: ['migrate', 'migrate ~/teams/shop'],
    text: migratedPage,
    failed: ({ waiting }) => waiting !== null,
  }),
  cliCommand(crontab, { examples: ['crontab', 'crontab --install', 'crontab --uninstall'], text: schedulePage }),
  cliCommand(doctor, { examples: ['doctor', 'doctor --json'], text: diagnosisPage, failed: ({ ok }) => !ok }),
];
