// format/import/: other people's task files to crewtab's tasks. Pure; it imports remark, so load it only when needed.
export { BACKLOG_FOLDERS, readBacklog } from './backlog.ts';
export { readJson } from './json.ts';
export { readMarkdown } from './markdown.ts';
export { planImport } from './plan-import.ts';
export { writeTasks } from './write-tasks.ts';
