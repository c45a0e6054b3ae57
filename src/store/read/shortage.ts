import { freeResources } from '../../os/resources.ts';
import { moveWait } from '../migrate/wait.ts';
import type { Team } from './team.ts';

/** Why nothing at all may start. */
export function shortage({ root, settings, migrationWait }: Team): string | null {
  const wait = migrationWait ?? moveWait(root, settings);
  if (wait !== null) return wait;
  const { limits } = settings;
  const { diskMb, memoryMb } = freeResources(root);
  if (diskMb < limits.free_disk_mb) return `Free disk space is under ${limits.free_disk_mb} MB (limits.free_disk_mb)`;
  return memoryMb < limits.free_memory_mb
    ? `Free memory is under ${limits.free_memory_mb} MB (limits.free_memory_mb)`
    : null;
}
