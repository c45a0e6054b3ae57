import { PassThrough, Writable } from 'node:stream';
import type { McpServer } from '@agentclientprotocol/sdk';
import { findAnswer } from '../json.ts';
import { withLimits } from '../limits.ts';
import { type RoleServer, roleServers, serverScript } from '../mcp-servers.ts';
import { describeExit, type Finish, keepEnd, type Launch, type Run } from '../run.ts';
import { shimOf } from '../scripts.ts';
import { converse } from './conversation.ts';
import type { OpenProfile, Profile } from './profile.ts';

const ADVICE: string =
  "Nobody watches this session: a call that is said to be rejected or cancelled by the user met your role's limits.";

function mcpServers({ call }: Run, servers: RoleServer[], { asShell }: Profile): McpServer[] {
  const local = (name: string, program: string, args: string[]): McpServer => ({
    ...{ name, command: asShell(program), args, env: [] },
  });
  const own = servers.map((server, at): McpServer => {
    if (server.url === undefined) return local(server.name, serverScript(call, server, at), []);
    const headers = Object.entries(server.headers ?? {}).map(([name, value]) => ({ name, value }));
    return { type: server.type === 'sse' ? 'sse' : 'http', name: server.name, url: server.url, headers };
  });
  return call.reports ? [...own, local('crewtab', shimOf(call), ['mcp'])] : own;
}

export async function launchAcp(given: Run, open: OpenProfile): Promise<Launch> {
  const { call } = given;
  let isPriced = call.price !== null;
  const spend: Run['spend'] = (total) => {
    isPriced ||= total.usd !== null;
    given.spend(total);
  };
  const run = { ...given, spend };
  const acp = await import('@agentclientprotocol/sdk');
  const servers = roleServers(run);
  const form = `Answer with one JSON object and nothing else. Its JSON Schema:\n${JSON.stringify(call.answerSchema)}`;
  const system = call.mode === 'triage' ? `${call.system}\n\n${form}` : withLimits(run, ADVICE);
  const profile = await open(run, { system, servers });

  const [input, output] = [new PassThrough(), new TextEncoderStream()];
  const stream = acp.ndJsonStream(Writable.toWeb(input), output.readable);
  const heard = output.writable.getWriter();
  const talk = converse(run, { acp, stream, profile, servers, mcpServers: mcpServers(run, servers, profile) });
  let lastWords = '';

  return {
    argv: profile.argv,
    env: profile.env,
    input,
    isBusy: talk.isBusy,
    read(from, line): void {
      // A write fails only when the conversation is over.
      if (from === 'stdout' && line.startsWith('{')) return void heard.write(`${line}\n`).catch(() => {});
      if (!line.startsWith('{')) lastWords = keepEnd(lastWords, line);
      profile.readLog(line);
    },
    // The conversation ends the call, so an agent that exits by itself has broken off.
    finish(exit): Finish {
      const { hasStarted, lastMessage } = talk.close();
      const text = `The agent told no dollars, so this session's cost is unknown and was not capped. Add ${call.model} to prices in crewtab.yaml.`;
      if (hasStarted && !isPriced && call.mode !== 'triage') run.report({ type: 'warning', text });
      const neverRan = !hasStarted && exit.code !== null;
      return {
        ending: { kind: neverRan ? 'unavailable' : 'failed', reason: describeExit(exit, lastWords) },
        answer: call.mode === 'triage' ? findAnswer(lastMessage) : undefined,
      };
    },
  };
}
