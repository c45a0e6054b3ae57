// The client's side of one session. The protocol takes words only between turns, and a refusal carries none. So to tell
// most agents something, the turn is cancelled while it waits for a permission, and the next begins with the words.
import type * as Acp from '@agentclientprotocol/sdk';
import type { Ending } from '../../agent-call.ts';
import type { RoleServer } from '../mcp-servers.ts';
import type { Run } from '../run.ts';
import { followCalls } from './calls.ts';
import { failureOf } from './failure.ts';
import { makeNews } from './news.ts';
import type { Profile } from './profile.ts';
import { followSpending } from './spending.ts';

interface Parties {
  acp: typeof Acp;
  stream: Acp.Stream;
  profile: Profile;
  servers: RoleServer[];
  mcpServers: Acp.McpServer[];
  lacksCrewtab(): boolean;
}

export interface Conversation {
  isBusy(): boolean;
  /** Call it when the agent is gone. */
  close(): { hasStarted: boolean; hasReplied: boolean; lastMessage: string };
}

const CANCELLED: Acp.RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };
const HELD_BACK: string =
  'Your last call was held back so that you read this first. Make it again if it is still right.';
const LONGEST_START_MS: number = 120_000;
const MOST_OVERSTEPS: number = 2;
const LONGEST_MESSAGE: number = 1_000_000;

function choose(
  { options }: Acp.RequestPermissionRequest,
  kind: Acp.PermissionOptionKind,
): Acp.RequestPermissionResponse {
  const option = options.find((each) => each.kind === kind);
  return option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : CANCELLED;
}

export function converse(run: Run, { acp, stream, profile, servers, mcpServers, lacksCrewtab }: Parties): Conversation {
  const { call } = run;
  const calls = followCalls(run, profile, servers, overstep);
  const newsBefore = makeNews(run);
  const spending = profile.meter ? null : followSpending(run);
  let [hasStarted, hasReplied, hasResults, isClosed] = [false, false, false, false];
  let oversteps = 0;
  let [sessionId, message, lastMessage] = ['', '', ''];
  /** The words for which this turn has been cancelled. */
  let interruption: string | null = null;

  function endMessage(): void {
    if (message.trim() !== '') {
      lastMessage = message.trim();
      run.report({ type: 'text', text: lastMessage });
    }
    message = '';
  }

  function overstep(refusal: string): void {
    if (interruption !== null) return;
    if (++oversteps > MOST_OVERSTEPS)
      run.end({ kind: 'failed', reason: `The agent went on without asking. ${refusal}` });
    else interrupt(`Stop. ${refusal}`).catch(() => {});
  }

  function hear(update: Acp.SessionUpdate): void {
    profile.hear?.(update);
    if (update.sessionUpdate === 'agent_message_chunk') {
      hasReplied = true;
      if (update.content.type === 'text' && message.length < LONGEST_MESSAGE) message += update.content.text;
    } else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      hasReplied = true;
      hasResults ||= update.status === 'completed';
      endMessage();
      calls.hear(update);
    } else if (update.sessionUpdate === 'usage_update') {
      hasResults = false;
      spending?.hear(update);
      profile.meter?.catchUp();
    }
  }

  const prompt = (text: string): Promise<Acp.PromptResponse> =>
    connection.agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });

  async function permit(request: Acp.RequestPermissionRequest): Promise<Acp.RequestPermissionResponse> {
    const { toolCall } = request;
    const id = toolCall.toolCallId;
    profile.meter?.catchUp();
    if (interruption !== null) return CANCELLED;
    endMessage();
    calls.hear({ ...toolCall, status: 'pending' });
    const deed = await calls.deedOf(id);
    const losesNothing = !calls.isRunning() && !(profile.forgetsResults && hasResults);
    const news = profile.nextPromptTaken || losesNothing ? await newsBefore(deed) : '';
    if (news !== '' && !profile.nextPromptTaken) return interrupt(`${news}\n\n${HELD_BACK}`);
    const refusal = calls.weigh(id);
    const words = [refusal && `Your call of ${deed.tool} was refused. ${refusal}`, news].filter(Boolean).join('\n\n');
    if (words !== '' && profile.nextPromptTaken) {
      // The turn's own answer tells of any failure.
      await Promise.race([profile.nextPromptTaken(), prompt(words).catch(() => {})]);
    } else if (words !== '' && losesNothing) return interrupt(words);
    return choose(request, refusal === null ? 'allow_once' : 'reject_once');
  }

  async function interrupt(words: string): Promise<Acp.RequestPermissionResponse> {
    interruption = words;
    await connection.agent.notify('session/cancel', { sessionId });
    return CANCELLED;
  }

  // One at a time, or a call could begin while the turn is being cancelled for another.
  let asked: Promise<unknown> = Promise.resolve();
  const connection = acp
    .client({ name: 'crewtab' })
    .onNotification('session/update', ({ params }) => hear(params.update))
    .onRequest('session/request_permission', ({ params }) => {
      const answer = asked.then(() => permit(params));
      asked = answer.catch(() => {});
      return answer;
    })
    .connect(stream);

  async function talk({ agent }: Acp.ClientConnection): Promise<Ending> {
    await agent.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} });
    const session = await agent.request('session/new', { cwd: call.cwd, mcpServers });
    sessionId = session.sessionId;
    if (lacksCrewtab())
      return { kind: 'unavailable', reason: "crewtab's MCP server did not start. Run crewtab doctor." };
    const { system, model } = profile.untold;
    if (model !== null) {
      const configId = session.configOptions?.find(({ category }) => category === 'model')?.id;
      const reason = `The agent offers no choice of model, so it cannot be given ${model}. Name it in its command instead.`;
      if (configId === undefined) return { kind: 'unavailable', reason };
      await agent.request('session/set_config_option', { sessionId, configId, value: model });
    }
    hasStarted = true;
    // An agent takes a prompt that starts with / or $ for a command.
    let text: string | null = `${system}\n\nYour input:\n\n${call.prompt}`.trimStart();
    while (text !== null) {
      const response = await prompt(text);
      await asked;
      endMessage();
      calls.forget();
      spending?.endTurn(response);
      profile.meter?.catchUp();
      if (interruption === null && response.stopReason !== 'end_turn') {
        return { kind: 'failed', reason: `The agent stopped: ${response.stopReason.replaceAll('_', ' ')}` };
      }
      text = interruption ?? (call.reports && (await run.takeReminder()));
      [interruption, hasResults] = [null, false];
    }
    return { kind: 'exited' };
  }

  // Otherwise an agent that waits for a person would stall, and that counts against the task.
  const startBy = Date.now() + LONGEST_START_MS;
  const timer = setInterval(() => {
    const reason = 'The agent opened no session in two minutes. See that its command speaks ACP, and is signed in.';
    if (!hasStarted && Date.now() > startBy) run.end({ kind: 'unavailable', reason });
  }, 200);
  run.defer(() => clearInterval(timer));

  talk(connection)
    .catch((error: unknown): Ending => {
      const ending = failureOf(error, hasReplied);
      return ending.kind === 'failed' && !hasStarted ? { ...ending, kind: 'unavailable' } : ending;
    })
    .then((ending) => isClosed || run.end(ending));

  return {
    isBusy: calls.isOpen,
    close(): ReturnType<Conversation['close']> {
      isClosed = true;
      connection.close();
      endMessage();
      profile.meter?.catchUp();
      return { hasStarted, hasReplied, lastMessage };
    },
  };
}
