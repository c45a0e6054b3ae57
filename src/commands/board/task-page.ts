import * as z from 'zod/mini';
import { type Markup, renderMarkdown } from '../../format/render-markdown.ts';
import { Draft } from '../../store/files/draft.ts';
import { openTeam } from '../../store/read/team.ts';
import { command } from '../command.ts';
import { id } from '../inputs.ts';
import { show, type TaskDetail } from './show.ts';

export interface TaskPage {
  task: TaskDetail;
  /** What an approval must answer. Empty below tier 3. */
  checklist: string[];
  markup: Record<'description' | 'notes' | 'summary' | 'checkpoint' | 'feedback' | 'approach', Markup[]> &
    Record<'criteria' | 'comments', Markup[][]>;
}

/** The title that crewtab gives a checkpoint or a review only repeats the ID. */
const untitled = (text: string | null): string => (text ?? '').replace(/^# TASK-\d+ (progress|review)\s*$/m, '');

export const taskPage = command({
  name: 'page',
  summary: 'A task, with its markdown as trees that hold no HTML and no script links',
  callers: 'anyone',
  input: z.strictObject({ id }),
  async run(context, input): Promise<TaskPage> {
    const task = await show.run(context, input);
    const { review } = (await openTeam(new Draft(context.root))).settings;
    return {
      task,
      checklist: task.tier === 3 && review !== 'none' ? review.checklist : [],
      markup: {
        description: renderMarkdown(task.description),
        notes: renderMarkdown(task.notes),
        summary: renderMarkdown(task.summary ?? ''),
        checkpoint: renderMarkdown(untitled(task.checkpoint)),
        feedback: renderMarkdown(untitled(task.feedback)),
        approach: renderMarkdown(task.goal?.plan?.approach ?? ''),
        criteria: task.criteria.map(renderMarkdown),
        comments: task.comments.map(({ text }) => renderMarkdown(text)),
      },
    };
  },
});
