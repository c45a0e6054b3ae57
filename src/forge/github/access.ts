import { type Network, networkOf } from '../../os/network.ts';
import type { Variables } from '../../os/redact.ts';

/** How GitHub is reached, by its API and by git. */
export interface GitHubAccess {
  token: string | undefined;
  network: Network;
  /** For git, which would not see what the team's .env sets. */
  variables: Record<string, string>;
}

export function accessFrom(root: string, env: Variables): GitHubAccess {
  const network = networkOf(root, env);
  const { SSH_AUTH_SOCK, GIT_SSH_COMMAND, GIT_SSL_CAINFO } = env;
  const all = { SSH_AUTH_SOCK, GIT_SSH_COMMAND, GIT_SSL_CAINFO, https_proxy: network.proxy, no_proxy: network.noProxy };
  const variables = Object.fromEntries(Object.entries(all).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return { token: env.GITHUB_TOKEN?.trim() || undefined, network, variables };
}
