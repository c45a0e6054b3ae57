import * as z from 'zod/mini';
import { tickedCriteria } from '../../format/queue/read/ticks.ts';
import { type Markup, renderMarkdown } from '../../format/render-markdown.ts';
import { openView } from '../../store/read/view.ts';
import { command } from '../command.ts';
import { id } from '../inputs.ts';
import { type Outlook, outlookOf } from './outlook.ts';
import { show, type TaskDetail } from './show.ts';

export interface TaskPage {
  task: TaskDetail;
  outlook: Outlook;
  /** What an approval must answer. Empty below tier 3. */
  checklist: string[];
  markup: Record<'description' | 'notes' | 'summary' | 'checkpoint' | 'feedback' | 'approach', Markup[]> &
    Record<'criteria' | 'comments', Markup[][]> & { steps: { description: Markup[]; criteria: Markup[][] }[] };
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
    const view = await openView(context.root);
    const { review } = view.team.settings;
    const ticked = tickedCriteria(view.files.read(task.path) ?? '', task.line);
    return {
      task,
      outlook: await outlookOf(view, task, context.now()),
      checklist: task.tier === 3 && review !== 'none' ? review.checklist : [],
      markup: {
        description: renderMarkdown(task.description),
        notes: renderMarkdown(task.notes),
        summary: renderMarkdown(task.summary ?? ''),
        checkpoint: renderMarkdown(untitled(task.checkpoint)),
        feedback: renderMarkdown(untitled(task.feedback)),
        approach: renderMarkdown(task.goal?.plan?.approach ?? ''),
        steps: (task.goal?.plan?.steps ?? []).map(({ description, criteria }) => ({
          description: renderMarkdown(description),
          criteria: criteria.map(renderMarkdown),
        })),
        criteria: task.criteria.map((text) => renderMarkdown(ticked.includes(text) ? `✓ ${text}` : text)),
        comments: task.comments.map(({ text }) => renderMarkdown(text)),
      },
    };
  },
});
