import { perform } from '../../src/commands/command.ts';
import { makeRuntime } from '../../src/engine/runtime.ts';
import { OWNER } from '../../src/task/actor.ts';
import { BIN } from './team.ts';

/** Runs commands in this process, as the owner or as an outside agent. Warnings are kept. */
export function inProcess(root: string, { now = () => Date.now(), bin = BIN } = {}) {
  const warnings: string[] = [];
  const warn = (text: string) => void warnings.push(text);
  const runtime = makeRuntime({ root, argv: [process.execPath, bin], now, warn, report() {} });
  const runAs = (who, command, input = {}) => {
    const named = who === 'owner' ? OWNER : { kind: 'agent', name: who, session: null };
    return perform(command, { ...runtime, actor: typeof who === 'string' ? named : who }, input);
  };
  return { runtime, warnings, runAs, run: (command, input = {}) => runAs('owner', command, input) };
}
