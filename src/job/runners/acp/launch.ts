import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import type { McpServer } from '@agentclientprotocol/sdk';
import { listFolder } from '../../../os/files.ts';
import { shellWord } from '../../../os/shell-word.ts';
import { DEFAULT_MODEL } from '../../../team/values.ts';
import { tempIn } from '../../sandbox/folders.ts';
import { findAnswer } from '../json.ts';
import { withLimits } from '../limits.ts';
import { type RoleServer, roleServers, serverScript } from '../mcp-servers.ts';
import { describeExit, type Finish, keepEnd, type Launch, type Run } from '../run.ts';
import { shimOf, writeGiven } from '../scripts.ts';
import { priceUsage } from '../usage.ts';
import { converse } from './conversation.ts';
import type { OpenProfile, Profile } from './profile.ts';

const ADVICE: string =
  "Nobody watches this session: a call that is said to be rejected or cancelled by the user met your role's limits.";

const marksIn = ({ temp }: Run): string => join(tempIn(temp), '.crewtab-mcp');

/** An agent goes on in silence without a server that failed. So crewtab's keeps a file for as long as it runs. */
function markedServer(run: Run): string {
  mkdirSync(marksIn(run));
  const mark = `${shellWord(marksIn(run))}/$$`;
  const script = `#!/bin/sh\n: > ${mark}\n${shellWord(shimOf(run.call))} mcp\nrm -f ${mark}\n`;
  return writeGiven(run.call, 'mcp/crewtab-mcp', script);
}

function mcpServers(run: Run, servers: RoleServer[], { asShell }: Profile): McpServer[] {
  const { call } = run;
  const local = (name: string, program: string): McpServer => ({ name, command: asShell(program), args: [], env: [] });
  const own = servers.map((server, at): McpServer => {
    if (server.url === undefined) return local(server.name, serverScript(call, server, at));
    const headers = Object.entries(server.headers ?? {}).map(([name, value]) => ({ name, value }));
    return { type: server.type === 'sse' ? 'sse' : 'http', name: server.name, url: server.url, headers };
  });
  return call.reports ? [...own, local('crewtab', markedServer(run))] : own;
}

export async function launchAcp(given: Run, open: OpenProfile): Promise<Launch> {
  const { call } = given;
  let [isPriced, hasTokens] = [false, false];
  const spend: Run['spend'] = (total) => {
    isPriced = priceUsage(total, call.price).usd !== null;
    hasTokens = total.outputTokens !== null;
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
  const lacksCrewtab = (): boolean =>
    !!(call.reports && profile.awaitsServers) && listFolder(marksIn(run)).length === 0;
  const talk = converse(run, {
    acp,
    stream,
    profile,
    servers,
    mcpServers: mcpServers(run, servers, profile),
    lacksCrewtab,
  });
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
      const { hasStarted, hasReplied, lastMessage } = talk.close();
      const model = call.model === DEFAULT_MODEL ? 'Set its model, and add that' : `Add ${call.model}`;
      const mend = hasTokens ? ` ${model} to prices in crewtab.yaml.` : '';
      const text = `The agent told no dollars, so this session's cost is unknown.${mend}`;
      if (hasReplied && !isPriced && call.mode !== 'triage') run.report({ type: 'warning', text });
      const neverRan = !hasStarted && exit.code !== null;
      return {
        ending: { kind: neverRan ? 'unavailable' : 'failed', reason: describeExit(exit, lastWords) },
        answer: call.mode === 'triage' ? findAnswer(lastMessage) : undefined,
      };
    },
  };
}
