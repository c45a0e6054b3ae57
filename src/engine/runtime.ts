// engine/: what runs by itself. Only it starts sessions, so this is how a command's effects reach it.
import type { Runtime } from '../rules/runtime.ts';
import type { Effect } from '../store/write/effects.ts';

/** Each part is loaded when it is needed, which for most commands is never. */
async function carryOut(runtime: Runtime, effect: Effect): Promise<void> {
  switch (effect.kind) {
    case 'post':
      return (await import('./slack/post-notices.ts')).postNotices(runtime, effect.team);
    case 'launch':
      return (await import('./start/launch.ts')).launchSupervisor(runtime, effect.open);
    case 'start-gate':
      return (await import('./start/start-sessions.ts')).startGate(runtime, effect.task);
    case 'withdraw-pull':
      return (await import('./intake/withdraw-now.ts')).withdrawNow(runtime, effect.task);
    case 'close':
      return (await import('./close/recover.ts')).waitForEnd(runtime, effect.sessions);
  }
}

export function makeRuntime(parts: Omit<Runtime, 'carryOut'>): Runtime {
  return {
    ...parts,
    carryOut(effect): Promise<void> {
      // As crewtab itself, whoever gave the command.
      return carryOut({ ...parts, root: this.root, warn: this.warn, carryOut: this.carryOut }, effect);
    },
  };
}
