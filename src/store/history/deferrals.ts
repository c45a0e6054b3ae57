import { git } from '../../os/git.ts';

/** Whether it was a triage that set the task's Not Before to this time. */
export async function wasDeferredUntil(root: string, id: string, time: string): Promise<boolean> {
  return (await git(root, ['log', '-1', '--format=%h', `--grep=^${id}: deferred until ${time} `])).trim() !== '';
}
