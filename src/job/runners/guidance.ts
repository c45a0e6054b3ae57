import { relative, resolve } from 'node:path';
import { globMatcher } from '../../team/globs.ts';
import type { AgentCall } from '../agent-call.ts';

/** In bytes. The CLIs cut a long notice short, and messages for the agent may share it. */
const LONGEST: number = 6000;

/** Gives each of the project's instructions for some of its files once, when a tool call first names such a file. */
export function makeGuidance({ guide, cwd }: AgentCall): (input: Record<string, unknown>) => string {
  const waiting = new Set(guide?.parts.map((part) => ({ ...part, covers: globMatcher(part.globs) })));
  return ({ file_path, notebook_path, path, command }) => {
    if (waiting.size === 0) return '';
    const words = typeof command === 'string' ? command.split(/[\s'"=;|&<>()]+/, 2000) : [];
    const paths = [file_path, notebook_path, path, ...words].flatMap((word) =>
      typeof word === 'string' && /[./]/.test(word) ? relative(cwd, resolve(cwd, word)) || [] : [],
    );
    let told = '';
    for (const part of [...waiting].filter(({ covers }) => paths.some((each) => covers(each)))) {
      waiting.delete(part);
      const words = Buffer.byteLength(told + part.text) <= LONGEST ? part.text : `Read ${part.file} now.`;
      told += `The project's instructions for ${part.globs.join(', ')}:\n\n${words}\n\n`;
    }
    return told.trim();
  };
}
