export interface Address {
  host: string;
  port: number;
}

export function addressOf({ hostname, port, protocol }: URL): Address {
  return { host: hostname.replace(/^\[|\]$|\.$/g, ''), port: Number(port || (protocol === 'https:' ? 443 : 80)) };
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|::1)$/.test(host);
}

/** An entry is a host, `*.example.com` for all under one, or `*`. With `:port` it stands for that port alone. */
export function namesAddress(entry: string, { host, port }: Address): boolean {
  const [, name = '', only] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(entry.toLowerCase()) ?? [];
  if (only !== undefined && Number(only) !== port) return false;
  return name === '*' || name === host || (name.startsWith('*.') && host.endsWith(name.slice(1)));
}

export const entryFor = ({ host, port }: Address): string => `${host.includes(':') ? `[${host}]` : host}:${port}`;
