import * as z from 'zod/mini';
import { type Command, command } from '../../commands/command.ts';
import { optional } from '../../commands/inputs.ts';
import type { Runtime } from '../../rules/runtime.ts';
import type { Claim } from './claims.ts';
import type { Listener } from './play.ts';
import type { Scene } from './story.ts';

export interface Opening {
  team: string;
  project: string;
  /** Null when the agents are scripts, which spend nothing. */
  caps: { usd_per_session: number; usd_per_day: number } | null;
}

/** A dashboard of the demo's team. It serves until it is closed. */
export interface Screen {
  link: string;
  close(): Promise<void>;
}

/** A front end that watches. Nothing runs until `open` has returned. */
export interface Audience extends Listener {
  open(opening: Opening): Promise<void> | void;
  /** Returns when the show may begin. */
  openScreen(runtime: Runtime): Promise<Screen>;
}

export interface Performance {
  /** Every claim holds. */
  ok: boolean;
  team: string;
  project: string;
  seconds: number;
  claims: Claim[];
  story: Scene[];
  /** The link to the dashboard, which is still served. */
  dashboard: string | null;
}

/** Long enough to see a card move. */
const BEAT_MS: number = 2500;

const input = z.strictObject({
  dashboard: optional(z.boolean(), 'Watch it in a browser too, at a slower pace. Ctrl-C ends the server'),
  runner: optional(z.enum(['claude-code']), 'claude-code plays it with real models, which spends money'),
  auth: optional(
    z.enum(['login', 'api-key']),
    "With --runner: login, the default, or api-key to bill the environment's key",
  ),
});

export function demo(audience: Audience): Command<z.infer<typeof input>, Performance> {
  return command({
    name: 'demo',
    summary: 'Watch a team of scripted agents plan a goal and reach it, in a temporary folder. It needs no key',
    callers: 'anyone',
    input,
    async run(context, { runner = null, auth = 'login', dashboard = false }): Promise<Performance> {
      const began = performance.now();
      const [{ CAPS, setStage }, { play }, { checkClaims }] = await Promise.all([
        import('./stage.ts'),
        import('./play.ts'),
        import('./claims.ts'),
      ]);
      const beatMs = dashboard ? BEAT_MS : 0;
      const stage = await setStage(context, { runner, auth }, beatMs);
      const { team, project } = stage;
      const screen = dashboard ? await audience.openScreen({ ...context, root: team }) : null;
      try {
        await audience.open({ team, project, caps: runner && CAPS });
        const story = await play(context, stage, audience, beatMs);
        const claims = await checkClaims(context.argv[0], stage, { runner, auth }, story);
        const seconds = Math.round((performance.now() - began) / 1000);
        return {
          ok: claims.every(({ holds }) => holds),
          team,
          project,
          seconds,
          claims,
          story,
          dashboard: screen?.link ?? null,
        };
      } catch (error) {
        await screen?.close();
        throw error;
      }
    },
  });
}
