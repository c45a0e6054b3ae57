// What a person's message in Slack means.

const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };

function unlink(target: string, label: string | undefined): string {
  if (target.startsWith('#')) return `#${label || target.slice(1)}`;
  if (/^[@!]/.test(target)) return `@${(label || target.slice(1)).replace(/^@/, '')}`;
  const address = target.replace(/^(mailto|tel):/, '');
  if (!label) return address;
  // Slack makes a link of anything that looks like a host, such as README.md.
  return [address, address.replace(/^https?:\/\//, '')].includes(label) ? label : `${label} (${address})`;
}

/** The text as it was typed. */
export function unescapeSlack(text: string): string {
  return text
    .replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) => unlink(target, label))
    .replace(/&(amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity)
    .trim();
}

export interface Directive {
  /** Null is the channel's own. */
  agent: string | null;
  text: string;
}

/** Only a message that starts with the app's mention, `name:` or `@name` is for an agent. The rest is chat. */
export function readDirective(raw: string, app: string, agents: string[]): Directive | null {
  const [mention = '', user] = /^\s*<@(\w+)(?:\|[^>]*)?>[:,]?/.exec(raw) ?? [];
  if (user !== undefined && user !== app) return null;
  const text = unescapeSlack(raw.slice(mention.length));
  const [address = '', at, plain] = /^(?:@([\w-]+)[:,]?|([\w-]+):)\s*/.exec(text) ?? [];
  const agent = (at ?? plain ?? '').toLowerCase();
  if (agents.includes(agent)) return { agent, text: text.slice(address.length) };
  return user === undefined ? null : { agent: null, text };
}

export interface Reply {
  /** Null if it starts with no word that stands alone: "approve once it builds" approves nothing. */
  word: string | null;
  rest: string;
}

export function readReply(raw: string): Reply {
  const text = unescapeSlack(raw.replace(/^\s*<@[^>]*>/, ''));
  const [start = '', word] = /^[*_`]*([a-z]+)[*_`]*(?:[.!]*[ \t]*(?:\n|$)| ?:(?![\w+-]+:))/i.exec(text) ?? [];
  return { word: word?.toLowerCase() ?? null, rest: text.slice(start.length).trim() };
}
