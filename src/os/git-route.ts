// git's way to a remote. It would not see the proxy, the private CA or the SSH agent that the team's .env names.
import type { GitResult } from './git.ts';
import { type Network, networkOf } from './network.ts';
import type { Variables } from './redact.ts';

export interface Route {
  network: Network;
  variables: Record<string, string>;
}

export function routeFrom(root: string, env: Variables): Route {
  const network = networkOf(root, env);
  const { SSH_AUTH_SOCK, GIT_SSH_COMMAND, GIT_SSL_CAINFO } = env;
  const all = { SSH_AUTH_SOCK, GIT_SSH_COMMAND, GIT_SSL_CAINFO, https_proxy: network.proxy, no_proxy: network.noProxy };
  const variables = Object.fromEntries(Object.entries(all).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return { network, variables };
}

/** git can replace the certificates that it trusts, but not add to them, so the private CA has the second try. */
export async function overRoute(
  { network: { certificates }, variables }: Route,
  run: (env: Record<string, string>) => Promise<GitResult>,
): Promise<GitResult> {
  const result = await run(variables);
  if (result.code === 0 || certificates === null || !/certificate/i.test(result.stderr)) return result;
  return run({ ...variables, GIT_SSL_CAINFO: certificates, GIT_PROXY_SSL_CAINFO: certificates });
}
