// What crewtab may ask of a runner. Each has a folder here, and only runner-for.ts knows which is which.
import type { Probe } from '../../os/probe.ts';
import type { Role } from '../../team/role.ts';
import type { AgentCall } from '../agent-call.ts';
import type { Launch, Run } from './run.ts';

export type Access = Pick<AgentCall, 'auth' | 'ownerEnv' | 'passEnv'>;
export type Installation = Pick<AgentCall, 'root' | 'auth' | 'ownerEnv'>;

export interface RunnerCheck extends Probe {
  /** The program was looked for on PATH, and is not there. */
  notOnPath?: boolean;
}

/** Reading a role loads this, so `check` and `launch` import their code when they are called. */
export interface Runner {
  /** The program, with any arguments that the settings give it. */
  command: string[];
  /** It does not start without money to spend. */
  needsBudget: boolean;
  /** As a script does, it may exit with the code of a report that crewtab refused. */
  exitsWithRefusal: boolean;
  /** Whether a call that ends in good order always has a cost in dollars. */
  tellsDollars(modelHasPrice: boolean): boolean;
  /** The owner's variables that it reads. */
  variables(access: Omit<Access, 'passEnv'>): string[];
  /** What its process gets of the owner's environment. */
  environment(access: Access): Record<string, string>;
  /** Each restriction of the role that it cannot enforce, as a sentence with the way out. */
  unenforceable(role: Role, sandbox: AgentCall['sandbox']): string[];
  /** Whether it can start and sign in here. No model is called. */
  check(installation: Installation): Promise<RunnerCheck[]>;
  launch(run: Run): Promise<Launch>;
}
