import { recall } from '../../rules/memory/recall.ts';
import { RULES } from '../../store/files/layout.ts';
import type { View } from '../../store/read/view.ts';
import { openMemory } from '../../store/records/memory-file.ts';
import type { Background } from '../prompts/parts.ts';
import { roleOf } from './job-parts.ts';

export function background({ team, files }: View, agent: string): Background {
  return {
    role: roleOf(team, agent),
    rules: files.read(RULES),
    memory: recall(openMemory({ team, files }, agent, Date.now())),
  };
}
