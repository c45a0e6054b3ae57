import { Refusal } from '../task/problem.ts';
import { nearest } from '../team/nearest.ts';
import type { Settings } from '../team/settings.ts';

export function requireOneOf(kind: string, value: string, known: string[]): string {
  if (known.includes(value)) return value;
  const guess = nearest(value, known);
  const help = [...(guess ? [`Did you mean ${guess}?`] : []), `Use one of: ${known.join(', ')}`];
  throw new Refusal(`There is no ${kind} "${value}"`, help, 'not-found');
}

export function requireAgent(agent: string, settings: Settings): string {
  return requireOneOf('agent', agent, settings.agents);
}
