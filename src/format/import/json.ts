import { messageOf, Refusal } from '../../task/problem.ts';
import type { ForeignQueue } from './foreign-task.ts';
import { readGitHubIssues } from './github-issues.ts';
import { readTaskMaster } from './task-master.ts';

function parseJson(text: string, name: string): unknown {
  try {
    return JSON.parse(text.trimStart());
  } catch (error) {
    throw new Refusal(`${name} is not valid JSON: ${messageOf(error)}`, ['Mend it, then import again.']);
  }
}

export function readJson(text: string, name: string): ForeignQueue {
  const json = parseJson(text, name);
  return Array.isArray(json) ? readGitHubIssues(json, name) : readTaskMaster(json, name);
}
