import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { git, PACKAGE_ROOT, writeFiles } from '../support/scratch.ts';
import { makeTeam } from '../support/team.ts';

/** Stands in for `aws s3 cp`, with one file for a bucket. */
const AWS = `#!/bin/sh
[ "$1 $2" = "--endpoint-url http://127.0.0.1:9" ] || exit 9
shift 5
case $1 in
s3://*) cp "$STORED" "$2"; printf %s "$DAMAGE" >> "$2" ;;
*) cp "$1" "$STORED" ;;
esac
`;

it('uploads a bundle that restores the team, and fails if it does not come back the same', () => {
  const script = 'scripts/backup-to-s3.sh';
  const team = makeTeam({ files: { [script]: readFileSync(join(PACKAGE_ROOT, script), 'utf8') } });
  writeFiles(team.out, { 'bin/aws': AWS });
  const stored = join(team.out, 'stored.bundle');
  const env = { PATH: `${team.out}/bin:${team.env.PATH}`, STORED: stored, AWS_ENDPOINT_URL: 'http://127.0.0.1:9' };
  const backUp = (target: string, DAMAGE = '') =>
    spawnSync('sh', [join(team.root, script), target], { env: { ...team.env, ...env, DAMAGE }, encoding: 'utf8' });

  expect(backUp('s3://bucket/team/').stdout).toMatch(/^s3:\/\/bucket\/team\/crewtab-[\w-]+\.bundle\n$/);
  git(team.out, 'clone', '-q', stored, 'restored');
  expect(git(join(team.out, 'restored'), 'rev-parse', 'HEAD')).toBe(team.git('rev-parse', 'HEAD'));
  expect(backUp('s3://bucket', 'x')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('differs'),
  });
  expect(backUp('bucket').status).toBe(2);
});
