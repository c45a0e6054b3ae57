import * as z from 'zod/mini';
import { openView } from '../../store/read/view.ts';
import { type Reflection, readReflections } from '../../store/records/reflections.ts';
import { oneLine } from '../../task/notices.ts';
import { DAY } from '../../task/time.ts';
import { duration } from '../../team/values.ts';
import { command } from '../command.ts';
import { optional } from '../inputs.ts';

export const RECENT: number = 30 * DAY;
/** The work grows with the square of this, and `reflect` does it under the team's lock. */
const MOST_COMPARED: number = 1000;

export interface Insight {
  /** The first complaint, in its own words. */
  topic: string;
  agents: string[];
  /** The fix that was proposed with the most confidence. */
  fix: string | null;
  reportedAt: string | null;
  reflections: Reflection[];
}

function insightOf(reflections: Reflection[]): Insight {
  const [surest] = reflections.filter(({ fix }) => fix !== '').sort((a, b) => b.confidence - a.confidence);
  return {
    topic: oneLine(reflections[0]?.hurt ?? '', 120),
    agents: [...new Set(reflections.map(({ agent }) => agent))],
    fix: surest?.fix ?? null,
    reportedAt: reflections.find(({ reported }) => reported !== '')?.reported ?? null,
    reflections,
  };
}

/** What hurts the most agents comes first. */
export async function findInsights(reflections: Reflection[]): Promise<Insight[]> {
  const complaints = reflections.filter(({ hurt }) => hurt !== '').slice(-MOST_COMPARED);
  if (complaints.length === 0) return [];
  const { groupComplaints } = await import('../../schedule/memory/group-complaints.ts');
  return groupComplaints(complaints)
    .map(insightOf)
    .sort((a, b) => b.agents.length - a.agents.length || b.reflections.length - a.reflections.length);
}

export const insights = command({
  name: 'insights',
  summary: 'What hurts the agents, from their reflections, grouped by topic',
  callers: 'anyone',
  input: z.strictObject({ since: optional(duration, 'How far back to look (default 30d)') }),
  run: async (context, { since = RECENT }): Promise<Insight[]> =>
    findInsights(readReflections((await openView(context.root)).files, context.now() - since)),
});
