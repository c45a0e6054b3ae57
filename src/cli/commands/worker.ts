import { attempt, worker } from '../../engine/commands/worker.ts';
import { type CliCommand, cliCommand } from '../cli-command.ts';

export const WORKER: CliCommand[] = [
  cliCommand(worker, { examples: ['worker --label big --sessions 4'], teamless: true, text: () => '' }),
  cliCommand(attempt, { positional: ['id'], examples: [], teamless: true, hidden: true, text: () => '' }),
];
