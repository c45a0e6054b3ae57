// format/queue/: a queue's markdown to tasks and back. Pure; it imports remark and task/, so load it only when needed.

export { findBase, mayBeStale } from './merge/merge-base.ts';
export { mergeClones, tasksOf } from './merge/merge-clones.ts';
export { mergeLive, tasksIn } from './merge/merge-live.ts';
export { type MergedQueue, mergeQueues, type QueueVersions } from './merge/merge-queues.ts';
export { isAsFar, weighSave } from './merge/weigh-save.ts';
export { parseQueue } from './read/parse-queue.ts';
export type { BlockCache, ParsedQueue, QueuePlace } from './read/parsed-queue.ts';
export { fixQueue } from './write/fix-queue.ts';
export { keepMeaning } from './write/keep-meaning.ts';
export { appendTask, appendTasks, cutTasks, pasteTasks } from './write/move-tasks.ts';
export { numberTasks, renumberTask, startsTask, unnumberedHeadings } from './write/number-tasks.ts';
export { pointAtField } from './write/point-at-field.ts';
export { addComment, updateTask } from './write/update-task.ts';
