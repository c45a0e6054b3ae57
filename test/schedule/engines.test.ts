import { expect, test } from 'vitest';
import { fallbackEngine, triageEngine, usualEngine } from '../../src/schedule/pauses.ts';
import { roleSchema } from '../../src/team/role.ts';
import { settingsSchema } from '../../src/team/settings.ts';

const own = { heartbeat: 'small', work: ['middle', 'large'] };

test.each([
  [{}, { fallback: { runner: 'gemini' } }, ['sonnet', 'opus', 'default']],
  [{ runner: 'gemini' }, { fallback: { runner: 'claude-code' } }, ['default', 'default', 'opus']],
  [{ runner: 'gemini', models: { work: ['sonnet', 'opus'] } }, { model: 'haiku' }, ['default', 'default']],
  [{ runner: 'opencode', models: own }, { fallback: { model: 'other' } }, ['small', 'large', 'other']],
  [{ runner: 'opencode', models: { work: 'local/coder' } }, {}, ['local/coder', 'local/coder']],
  [{ models: own }, { runner: { acp: ['agent'] } }, ['default', 'default']],
  [{ models: own }, { runner: 'gemini', model: 'pro', fallback: { runner: 'opencode' } }, ['pro', 'pro', 'default']],
  [{ models: own }, { model: 'pro', fallback: { runner: 'gemini', model: 'flash' } }, ['small', 'pro', 'flash']],
])('with %j and a role of %j, triage, work and the fallback get %j', (team, frontmatter, models) => {
  const [role, settings] = [roleSchema.parse(frontmatter), settingsSchema.parse({ agents: ['sage'], ...team })];
  const engines = [triageEngine, usualEngine, fallbackEngine].map((engine) => engine(role, settings));
  expect(engines.flatMap((engine) => engine?.model ?? [])).toEqual(models);
});
