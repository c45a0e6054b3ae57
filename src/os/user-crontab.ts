import { isUtf8 } from 'node:buffer';
import { execFile } from 'node:child_process';
import { Refusal } from '../task/problem.ts';

interface Answer {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

/** Vixie cron's and macOS's words, then BusyBox's. */
const NO_CRONTAB = /no crontab for|can't open '[^']*': No such file/;

function crontab(argument: string, input: string): Promise<Answer> {
  const options = { env: { ...process.env, LC_ALL: 'C' }, encoding: 'buffer', timeout: 60_000 } as const;
  return new Promise((resolve, reject) => {
    const child = execFile('crontab', [argument], options, (error, stdout, stderr) => {
      if (error?.code === 'ENOENT') {
        reject(new Refusal('crontab was not found', ['Install cron, or keep the schedule with: crewtab run']));
      }
      resolve({ ok: error === null, stdout, stderr: stderr.toString().trim() || (error?.message ?? '') });
    });
    // It may exit without reading its input; its exit code tells the rest.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** Empty only if the user has none: a failure taken for that would wipe their crontab at the next write. */
export async function readUserCrontab(): Promise<string> {
  const { ok, stdout, stderr } = await crontab('-l', '');
  if (!ok && NO_CRONTAB.test(stderr)) return '';
  if (!ok) throw new Refusal('Your crontab could not be read', [...stderr.split('\n'), 'Try: crontab -l']);
  if (!isUtf8(stdout)) {
    throw new Refusal('Your crontab is not UTF-8, so writing it back would change it', ['Mend it with: crontab -e']);
  }
  return stdout.toString();
}

export async function writeUserCrontab(text: string): Promise<void> {
  const { ok, stderr } = await crontab('-', text);
  if (!ok) throw new Refusal('Your crontab could not be written', [...stderr.split('\n'), 'Try: crontab -e']);
}
