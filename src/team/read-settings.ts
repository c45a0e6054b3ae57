import type { Problem } from '../task/problem.ts';
import { checkValues } from './check-values.ts';
import { nearest } from './nearest.ts';
import { plainLines, readYaml, type Slip } from './read-yaml.ts';
import { type Settings, settingsSchema, TEAM_FORMAT } from './settings.ts';
import { type Fault, isRecord, type Key, nameOf } from './shape.ts';
import { isBlank } from './tidy.ts';

export type SettingsReading = { settings: Settings; problems: [] } | { settings: null; problems: Problem[] };

/** In commits, these names are the person and the program. */
const RESERVED = ['owner', 'crewtab'];
const BARE_CHANNEL = /^([^#\n]*\bchannel:[ \t]+)(#[^\s,}#]+)/gim;

function agentFaults(agents: unknown[]): Fault[] {
  return agents.flatMap((name, index) => {
    const at = ['agents', index];
    const example = 'Example: agents: [morgan, sage]';
    if (RESERVED.some((reserved) => reserved === name)) {
      return [{ at, message: `"${name}" is a reserved name`, help: ['Give the agent another name.', example] }];
    }
    if (agents.indexOf(name) === index) return [];
    return [{ at, message: `the agent "${name}" is listed twice`, help: ['List each agent once.', example] }];
  });
}

function memberFaults(at: Key[], name: unknown, members: string[]): Fault[] {
  if (typeof name !== 'string' || members.includes(name)) return [];
  const help = [
    `Use one of: ${members.join(', ')}`,
    `Example: ${String(at.at(-1))}: ${nearest(name, members) ?? members[0]}`,
  ];
  return [{ at, message: `${nameOf(at)} "${name}" is not one of the agents`, help }];
}

function zoneFaults(timeZone: unknown): Fault[] {
  if (typeof timeZone !== 'string') return [];
  try {
    new Intl.DateTimeFormat('en', { timeZone });
    return [];
  } catch {
    const zones = Intl.supportedValuesOf('timeZone');
    const example = zones.find((zone) => nearest(timeZone, [zone.replace(/.*\//, '')])) ?? nearest(timeZone, zones);
    const help = ['Use UTC, or a name from the IANA database.', `Example: timezone: ${example ?? 'Europe/Berlin'}`];
    return [{ at: ['timezone'], message: `unknown time zone "${timeZone}"`, help }];
  }
}

function issueAgentFaults(projects: unknown, members: string[]): Fault[] {
  return Object.entries(isRecord(projects) ? projects : {}).flatMap(([name, project]) => {
    const at = ['github', 'issues', 'agent'];
    const agent = at.reduce((value, key) => (isRecord(value) ? value[key] : null), project);
    return memberFaults(['projects', name, ...at], agent, members);
  });
}

/** These read the unchecked values, so that a mistake elsewhere does not hide them. */
function crossCheck(tidied: unknown): Fault[] {
  if (!isRecord(tidied)) return [];
  const { agents, manager, review, timezone } = tidied;
  if (!Array.isArray(agents) || agents.length === 0) return zoneFaults(timezone);
  const names = [...new Set(agents.filter((name) => typeof name === 'string'))];
  return [
    ...agentFaults(agents),
    ...memberFaults(['manager'], manager, names),
    ...memberFaults(['review', 'reviewer'], isRecord(review) ? review.reviewer : null, [...names, 'owner']),
    ...issueAgentFaults(tidied.projects, names),
    ...zoneFaults(timezone),
  ];
}

export const UPGRADE_ADVICE: string = 'Upgrade crewtab on this machine. Do not change the number.';

/** Said alone: whatever else looks wrong may be right in that format. */
function newerFormat(tidied: unknown): Fault[] | null {
  if (!isRecord(tidied) || typeof tidied.format !== 'number' || tidied.format <= TEAM_FORMAT) return null;
  const message = `this team is in format ${tidied.format}, and this crewtab reads only up to format ${TEAM_FORMAT}`;
  return [{ at: ['format'], message, help: [UPGRADE_ADVICE] }];
}

function refuse(slips: Slip[]): SettingsReading {
  const problems = slips.map((slip): Problem => ({ path: 'crewtab.yaml', severity: 'error', ...slip }));
  return { settings: null, problems: problems.sort((a, b) => a.line - b.line || a.column - b.column) };
}

/** Reads crewtab.yaml. The result is plain JSON. */
export function readSettings(text: string): SettingsReading {
  // To YAML, `channel: #team` is a key and a comment. Nobody means that.
  const yaml = readYaml(plainLines(text).replace(BARE_CHANNEL, '$1"$2"'));
  if (yaml.slips.length > 0) return refuse(yaml.slips);
  const { data, tidied, faults } = checkValues(isBlank(yaml.value) ? {} : yaml.value, settingsSchema);
  const all = newerFormat(tidied) ?? [...faults, ...crossCheck(tidied)];
  const manager = data?.manager ?? data?.agents[0];
  if (data !== null && manager !== undefined && all.length === 0) {
    return { settings: { ...data, manager }, problems: [] };
  }
  const fallback = ['Example: agents: [morgan, sage]'];
  return refuse(
    all.map(({ at, message, help }) => ({ ...yaml.locate(at), message, help: at.length > 0 ? help : fallback })),
  );
}
