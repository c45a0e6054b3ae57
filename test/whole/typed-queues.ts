export const TYPED_QUEUES = {
  'queues/sage/TASK_QUEUE.md': `# Sage's queue

## TASK-33: Tidy the footer

- **Priority**: 2
- **Status**: queued

## TASK-34: Write the launch article

- **Priority**: 2
- **Status**: queued
- **Description**: How the team works, for practitioners.
`,
  'queues/kai/TASK_QUEUE.md': `## TASK-12: Watch the article for broken links

- **Status**: blocked
- **Depends On**: TASK-34
`,
};
