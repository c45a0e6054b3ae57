import { freeResources } from '../../os/resources.ts';
import type { Team } from './team.ts';

/** Why nothing at all may start. */
export function shortage({ root, settings: { limits }, migrationWait }: Team): string | null {
  if (migrationWait) return migrationWait;
  const { diskMb, memoryMb } = freeResources(root);
  if (diskMb < limits.free_disk_mb) return `Free disk space is under ${limits.free_disk_mb} MB (limits.free_disk_mb)`;
  return memoryMb < limits.free_memory_mb
    ? `Free memory is under ${limits.free_memory_mb} MB (limits.free_memory_mb)`
    : null;
}
