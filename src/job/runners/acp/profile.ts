// acp/: any agent that speaks the Agent Client Protocol. What the protocol leaves open, a profile fills in.
import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { RoleServer } from '../mcp-servers.ts';
import type { Run } from '../run.ts';

/** All that has been said of one call. `firstTitle` is the title that it was announced with. */
export type ToolCall = ToolCallUpdate & { firstTitle: string };

/** One agent, set up for one call. */
export interface Profile {
  argv: string[];
  env: Record<string, string>;
  /** What it has not been given in another way: the instructions, and the model. */
  untold: { system: string; model: string | null };
  /** A program that runs this one as the agent's shell is run, without the model's key or sign-in. */
  asShell(program: string): string;
  /** What its own file tools must not reach. They do not run in that shell. */
  secrets: string[];
  /** The call's tool, as a role names it. */
  toolOf(call: ToolCall): string;
  /** It reports what is spent by itself, sooner or more fully than the protocol does. */
  meter?: { catchUp(): void };
  hear?(update: SessionUpdate): void;
  /** Takes each line that it prints outside the protocol. */
  readLog(line: string): void;
  /** It has started its MCP servers by the time that it opens a session. */
  awaitsServers?: boolean;
  /** Only if it takes a prompt in mid-turn. Resolves when it has the next, which its model will then be given. */
  nextPromptTaken?(): Promise<void>;
  /** If a turn is cancelled, it forgets the results of the calls that the model's last reply has made. */
  forgetsResults?: boolean;
}

/** `system` is who the agent is, and its limits. */
export type OpenProfile = (run: Run, session: { system: string; servers: RoleServer[] }) => Promise<Profile>;
