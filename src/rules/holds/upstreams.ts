import type { Hold } from '../../schedule/hold.ts';
import { readStanding } from '../../store/local/upstream-notes.ts';
import type { View } from '../../store/read/view.ts';

/** A project's branch that has diverged from its upstream, or cannot be fetched or pushed. */
export function upstreams({ team }: View): Hold[] {
  return Object.keys(team.settings.projects).flatMap((name) => readStanding(team.root, name).trouble ?? []);
}
