import type { AgentEvent } from './agent-call.ts';

const LONGEST: number = 2000;
const MOST_LINES: number = 20;

export interface LastWords {
  hear(event: AgentEvent): void;
  /** What has been said stays, whatever the agent does next. */
  hold(): void;
  text(): string | undefined;
}

/** What an agent has said since it last acted. No word is cut, or half a secret would go unseen. */
export function keepLastWords(): LastWords {
  let said: string[] = [];
  let hasActed = false;
  let isHeld = false;
  return {
    hear(event): void {
      if (event.type === 'command' || event.type === 'tool' || event.type === 'file') hasActed = !isHeld;
      if (event.type !== 'text') return;
      if (hasActed) said = [];
      if (said.push(event.text) > MOST_LINES) said.shift();
      hasActed = false;
    },
    hold(): void {
      isHeld = true;
    },
    text(): string | undefined {
      const all = said.join('\n').trim();
      return (all.length > LONGEST ? all.slice(-LONGEST).replace(/^\S*/, '…') : all) || undefined;
    },
  };
}
