import { CLAUDE_CODE } from '../../job/runners/claude-code/cli.ts';
import type { RunnerCheck } from '../../job/runners/runner.ts';
import { runnerFor } from '../../job/runners/runner-for.ts';
import { SANDBOX_MEND } from '../../job/sandbox/availability.ts';
import { proveSandbox } from '../../job/sandbox/proof.ts';
import { CA_FILES } from '../../job/sandbox/upstream.ts';
import { fallbackEngine, usualEngine } from '../../schedule/pauses.ts';
import type { Team } from '../../store/read/team.ts';
import { type RunnerChoice, runnerName } from '../../team/values.ts';
import { onlyInShell } from './cron-environment.ts';
import { type Finding, fault, note, ok, type Patient } from './finding.ts';

function runnersInUse({ roles, settings }: Team): RunnerChoice[] {
  const engines = [...roles.values()].flatMap((role) => [usualEngine(role, settings), fallbackEngine(role, settings)]);
  const runners = roles.size === 0 ? [settings.runner] : engines.flatMap((engine) => engine?.runner ?? []);
  return [...new Map(runners.map((runner) => [runnerName(runner), runner])).values()];
}

const RENEW_PATH: string = "That is cron's PATH. To renew it from this shell, run: crewtab crontab --install";

function weigh({ ok, detail, mend, notOnPath }: RunnerCheck): Finding {
  return { level: ok ? 'ok' : 'fault', detail, mend: notOnPath ? `${mend}\n${RENEW_PATH}` : mend };
}

async function checkSandbox({ team: { roles, settings }, cronEnv }: Patient): Promise<Finding[]> {
  const choices =
    roles.size === 0 ? [settings.sandbox] : [...roles.values()].map((role) => role.sandbox ?? settings.sandbox);
  if (choices.every((choice) => choice === 'off')) return [];
  const failure = await proveSandbox(cronEnv);
  if (failure === null) return [ok('The sandbox refused a forbidden read, write and connection')];
  return [
    (choices.includes('required') ? fault : note)(`The sandbox does not work: ${failure}`, SANDBOX_MEND.join('\n')),
  ];
}

function keychainNote({ team, cronEnv }: Patient): Finding[] {
  const usesLogin = team.settings.auth === 'login' && runnersInUse(team).includes('claude-code');
  if (process.platform !== 'darwin' || !usesLogin || cronEnv.CLAUDE_CODE_OAUTH_TOKEN) return [];
  return [note("cron cannot read Claude Code's sign-in from the Keychain", CLAUDE_CODE.signIn)];
}

export async function checkRunners(patient: Patient): Promise<Finding[]> {
  const { team, cronEnv } = patient;
  const { root, settings } = team;
  const runners = runnersInUse(team).map(runnerFor);
  const runtime = { root, auth: settings.auth, ownerEnv: cronEnv };
  const checks = await Promise.all(runners.map((runner) => runner.check(runtime)));
  const variables = [
    ...runners.flatMap((runner) => runner.variables({ ...runtime, ownerEnv: { ...process.env, ...cronEnv } })),
    ...['HTTPS_PROXY', 'https_proxy', ...CA_FILES],
    ...settings.env,
    ...[...team.roles.values()].flatMap((role) => role.env),
  ];
  return [
    ...checks.flat().map(weigh),
    ...keychainNote(patient),
    ...(await checkSandbox(patient)),
    ...onlyInShell(variables, patient),
  ];
}
