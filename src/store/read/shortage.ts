import { freeResources } from '../../os/resources.ts';
import type { Team } from './team.ts';

export function shortage({ root, settings: { limits } }: Team): string | null {
  const { diskMb, memoryMb } = freeResources(root);
  if (diskMb < limits.free_disk_mb) return `Free disk space is under ${limits.free_disk_mb} MB (limits.free_disk_mb)`;
  return memoryMb < limits.free_memory_mb
    ? `Free memory is under ${limits.free_memory_mb} MB (limits.free_memory_mb)`
    : null;
}
