import type { Action } from './action.ts';

export function decideRule(verb: 'Adopt' | 'Decline', number: string, proposal: string): Action {
  return {
    title: verb === 'Adopt' ? 'Adopt this rule, for every later session' : 'Decline this rule',
    verb,
    about: proposal,
    path: '/rules',
    fields: [],
    body: () => ({ action: verb.toLowerCase(), text: number }),
  };
}
