import { type Route, routeFrom } from '../../os/git-route.ts';
import type { Variables } from '../../os/redact.ts';

/** How GitHub is reached, by its API and by git. */
export interface GitHubAccess extends Route {
  token: string | undefined;
}

export function accessFrom(root: string, env: Variables): GitHubAccess {
  return { ...routeFrom(root, env), token: env.GITHUB_TOKEN?.trim() || undefined };
}
