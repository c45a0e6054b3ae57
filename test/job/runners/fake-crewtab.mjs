// Stands in for crewtab: records each command and MCP tool call, with its token, in the file that it is given.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [record, ...args] = process.argv.slice(2);
const note = (what) => appendFileSync(record, `${what} as ${process.env.CREWTAB_TOKEN}\n`);

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'crewtab', version: '0' },
  }),
  'tools/list': () => ({
    tools: ['checkpoint', 'done'].map((name) => ({ name, inputSchema: { type: 'object', properties: {} } })),
  }),
  'tools/call': ({ name }) => {
    note(`tool ${name}`);
    return { content: [{ type: 'text', text: 'Recorded.' }] };
  },
};

if (args[0] === 'mcp') {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    const reply = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  }
} else {
  note(`command ${args.join('|')}`);
}
