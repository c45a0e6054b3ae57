// An agent that speaks the protocol, and takes the steps in its argument.
import { createInterface } from 'node:readline';

const steps = JSON.parse(process.argv[2]);
const sessionId = 'one';
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const update = (change) => send({ method: 'session/update', params: { sessionId, update: change } });
const say = (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
const options = ['allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
const choice = { id: 'm', name: 'Model', category: 'model', type: 'select', currentValue: 'its own', options: [] };
let servers;
let resume;
const nextWord = () =>
  new Promise((resolve) => {
    resume = resolve;
  });

async function prompt({ prompt: [{ text }] }) {
  if (steps.length === 0) say(text);
  for (const [at, step] of steps.splice(0).entries()) {
    const toolCall = { toolCallId: `call-${at}`, ...(step.ask ?? step.run) };
    if (step.show) say([choice.currentValue, ...servers, text].join(', '));
    if (step.update) update(step.update);
    if (step.log) console.error(step.log);
    if (step.ask) send({ id: at, method: 'session/request_permission', params: { sessionId, toolCall, options } });
    if ((step.ask || step.wait) && (await nextWord())?.optionId !== 'allow_once') return { stopReason: 'cancelled' };
    if (step.ask || step.run) update({ sessionUpdate: 'tool_call', ...toolCall, status: 'completed' });
    if (step.error) throw step.error;
    if (step.stop) return { stopReason: step.stop };
    if ('exit' in step) process.exit(step.exit);
  }
  return { stopReason: 'end_turn' };
}

const methods = {
  initialize: () => ({ protocolVersion: 1 }),
  'session/new': ({ mcpServers }) => {
    servers = mcpServers.map(({ name }) => name);
    return { sessionId, configOptions: [choice] };
  },
  'session/set_config_option': ({ value }) => ({ configOptions: [Object.assign(choice, { currentValue: value })] }),
  'session/prompt': prompt,
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!methods[method]) return resume?.(result?.outcome);
  try {
    send({ id, result: await methods[method](params) });
  } catch (error) {
    send({ id, error });
  }
});
