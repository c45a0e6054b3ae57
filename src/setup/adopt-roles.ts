// A folder of Claude Code's agent files becomes the team, where it is.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isMap, parseDocument } from 'yaml';
import { readRole } from '../format/role/read-role.ts';
import type { Problem } from '../task/problem.ts';
import { readSettings } from '../team/read-settings.ts';

const FOLDER: string = '.claude/agents';

export interface Adoption {
  /** The starter's crewtab.yaml, for these agents. Null if none of them can be used. */
  settingsText: string | null;
  /** The files that are no agent, and why. */
  leftOut: Problem[];
}

const isAgentName = (name: string): boolean =>
  readSettings(JSON.stringify({ agents: [name] })).settings?.agents[0] === name;

/** Each file's agent: its own name in lower case, with a number where two would be the same. */
function nameAgents(files: string[]): Map<string, string> {
  const agents = new Map<string, string>();
  for (const file of files) {
    const words = (
      basename(file)
        .toLowerCase()
        .replace(/\.md$/, '')
        .match(/[a-z0-9_]+/g) ?? ['new']
    ).join('-');
    const name = isAgentName(words) ? words : `agent-${words}`.slice(0, 36);
    let free = name;
    for (let n = 2; agents.has(free); n++) free = `${name.slice(0, 36)}-${n}`;
    agents.set(free, file);
  }
  return agents;
}

function settingsFor(starter: string, agents: Map<string, string>, usable: string[]): string {
  const manager = usable.find((name) => /manager|lead|orchestrat|coordinat/.test(name)) ?? usable[0];
  const document = parseDocument(starter.replace('agents/<name>.md', `${FOLDER}/<name>.md`));
  document.set('agents', document.createNode([...agents.keys()], { flow: true }));
  document.set('manager', manager);
  if (isMap(document.contents)) document.contents.items.splice(2, 0, document.createPair('roles', FOLDER));
  const renamed = [...agents].filter(([name, file]) => file !== `${name}.md`);
  if (renamed.length > 0) document.set('role_files', Object.fromEntries(renamed));
  if (document.hasIn(['review', 'reviewer'])) {
    document.setIn(['review', 'reviewer'], usable.find((name) => name.includes('review')) ?? manager);
  }
  return document.toString({ flowCollectionPadding: false, lineWidth: 0 });
}

export function adoptRoles(root: string, starter: string): Adoption {
  const folder = join(root, FOLDER);
  const files = (existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [])
    .filter((file) => /\.md$/i.test(file) && !/^(\.|(readme|claude|agents)\.md$)/i.test(basename(file)))
    .sort();
  const agents = nameAgents(files);
  const readings = [...agents].map(([name, file]) =>
    readRole(readFileSync(join(folder, file), 'utf8'), name, `${FOLDER}/${file}`),
  );
  const usable = readings.flatMap(({ role }) => role?.name ?? []);
  // A role that does not load still joins, so that mending its file is all that it takes.
  if (usable.length > 0) return { settingsText: settingsFor(starter, agents, usable), leftOut: [] };
  return { settingsText: null, leftOut: readings.flatMap(({ problems }) => problems) };
}
