import * as z from 'zod/mini';
import { command } from '../../commands/command.ts';
import type { Result } from './examine.ts';

export interface Diagnosis {
  /** No finding is a fault. */
  ok: boolean;
  findings: Result[];
}

export const doctor = command({
  name: 'doctor',
  summary: 'Check git, the team, its projects, the runners as cron will meet them, the crontab and Slack',
  callers: ['owner'],
  input: z.strictObject({}),
  async run(context): Promise<Diagnosis> {
    const findings = await (await import('./examine.ts')).examine(context);
    return { ok: findings.every(({ level }) => level !== 'fault'), findings };
  },
});
