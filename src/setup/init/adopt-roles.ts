// A folder of Claude Code's agent files becomes the team, which gets its own copy of each.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseDocument } from 'yaml';
import { splitRoleFile } from '../../format/role/frontmatter.ts';
import { readRole } from '../../format/role/read-role.ts';
import type { Problem } from '../../task/problem.ts';
import { readSettings } from '../../team/read-settings.ts';
import { plainLines } from '../../team/read-yaml.ts';
import type { Role } from '../../team/role.ts';

const FOLDER: string = '.claude/agents';
const [STARTER_CODER, STARTER_REVIEWER] = ['pax', 'riley'];
const MANAGES: RegExp = /manager|lead|orchestrat|coordinat/;

export interface Adoption {
  settingsText: string;
  /** The text of each role, by its path in the team. */
  files: Record<string, string>;
  adopted: string[];
  /** Starter roles, for what none of the adopted can do. */
  added: string[];
  /** Who can take a first task. */
  coder: string;
  /** The files that are no agent, and why. */
  leftOut: Problem[];
}

const isAgentName = (name: string): boolean =>
  readSettings(JSON.stringify({ agents: [name] })).settings?.agents[0] === name;

/** The frontmatter's name, as in Claude Code. Without one, the file's, or the folder's of an AGENT.md. */
function nameOf(file: string, text: string): string {
  const typed = splitRoleFile(plainLines(text)).entries?.find(({ key }) => key.toLowerCase() === 'name')?.text ?? '';
  const stem = basename(file).replace(/\.md$/i, '');
  const names = [typed.replace(/(^|\s)#.*/g, ''), /^(agent|index)$/i.test(stem) ? basename(dirname(file)) : '', stem];
  const words = (names.map((name) => name.toLowerCase().match(/[a-z0-9_]+/g)).find(Boolean) ?? ['new']).join('-');
  return isAgentName(words) ? words : `agent-${words}`.slice(0, 36);
}

function freeName(name: string, taken: Map<string, unknown>): string {
  let free = name;
  for (let n = 2; taken.has(free); n++) free = `${name.slice(0, 36)}-${n}`;
  return free;
}

function writesCode({ name, tools, disallowedTools, paths }: Role): boolean {
  const has = (tool: string): boolean => (tools?.includes(tool) ?? true) && !disallowedTools.includes(tool);
  return (has('Edit') || has('Write')) && paths === undefined && !/review|audit|docs?\b|writer/.test(name);
}

function agentFiles(folder: string): string[] {
  return (existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [])
    .filter((file) => /\.md$/i.test(file) && !/^(\.|(readme|claude|agents)\.md$)/i.test(basename(file)))
    .filter((file) => statSync(join(folder, file), { throwIfNoEntry: false })?.isFile())
    .sort();
}

/** Where `from` has no agent that can be used, the team is the starter's. */
export function adoptRoles(from: string, starter: string, starterRole: (name: string) => string): Adoption {
  const texts = new Map<string, string>();
  const readings = agentFiles(join(from, FOLDER)).map((file) => {
    const text = readFileSync(join(from, FOLDER, file), 'utf8');
    const name = freeName(nameOf(file, text), texts);
    // A role that does not load still joins, so that mending its file is all that it takes.
    texts.set(name, text);
    return readRole(text, name, `${FOLDER}/${file}`);
  });
  const usable = readings.flatMap(({ role }) => role ?? []);
  if (usable.length === 0) {
    const leftOut = readings.flatMap(({ problems }) => problems);
    return { settingsText: starter, files: {}, adopted: [], added: [], coder: STARTER_CODER, leftOut };
  }
  const adopted = [...texts.keys()];
  const add = (name: string): string => {
    const free = freeName(name, texts);
    texts.set(free, starterRole(name));
    return free;
  };
  const coder = usable.find((role) => writesCode(role) && !MANAGES.test(role.name))?.name ?? add(STARTER_CODER);
  const reviewer = usable.find(({ name }) => name.includes('review'))?.name ?? add(STARTER_REVIEWER);
  const document = parseDocument(starter);
  document.set('agents', document.createNode([...texts.keys()], { flow: true }));
  document.set('manager', usable.find(({ name }) => MANAGES.test(name))?.name ?? reviewer);
  document.setIn(['review', 'reviewer'], reviewer);
  return {
    settingsText: document.toString({ flowCollectionPadding: false, lineWidth: 0 }),
    files: Object.fromEntries([...texts].map(([name, text]) => [`agents/${name}.md`, text])),
    adopted,
    added: [...texts.keys()].slice(adopted.length),
    coder,
    leftOut: [],
  };
}
