// Gives every runner the project's set-up in the same way. No CLI loads any of it, so its hooks, `env` and grants stay out.
import { join, posix } from 'node:path';
import * as z from 'zod/mini';
import { openRepository, type Project } from '../../forge/project.ts';
import { readText, writeAtomically } from '../../os/files.ts';
import { realPath } from '../../os/folders.ts';
import { messageOf } from '../../task/problem.ts';
import { type McpServer, mcpServer, type Role } from '../../team/role.ts';
import type { AgentCall, Guide } from '../agent-call.ts';
import { isCrewtabTool, readRule, writeRule } from '../runners/tools.ts';
import { guideIn } from '../sandbox/folders.ts';
import { branchFiles } from './branch-files.ts';
import { readInstructions } from './instructions.ts';
import { copyProjectSkills, copyTeamSkills, readSkills, type Skill } from './skills.ts';

type Warn = (text: string) => void;

const SETTINGS: string = '.claude/settings.json';
const SERVERS: string = '.mcp.json';
/** What does not fit in the prompt is named there, to be read. */
const ROOM: number = 60_000;

const settingsSchema = z.object({ permissions: z.optional(z.object({ deny: z.optional(z.array(z.string())) })) });
const serversSchema = z.object({ mcpServers: z.optional(z.record(z.string(), mcpServer)) });

/** JSON as editors save it: with a BOM, comments or a last comma. */
function readJson<Value>(schema: z.ZodMiniType<Value>, name: string, text: string | null, warn: Warn): Value | null {
  const keepText = (_: string, quoted: string = ''): string => quoted;
  const bare = (text ?? '')
    .replace(/("(?:\\.|[^"\\])*")|\/\/.*|\/\*[\s\S]*?\*\//g, keepText)
    .replace(/("(?:\\.|[^"\\])*")|,(?=\s*[}\]])/g, keepText);
  try {
    return bare.trim() === '' ? null : schema.parse(JSON.parse(bare.trim()));
  } catch (error) {
    warn(`${name} cannot be read, so nothing in it holds: ${messageOf(error).replace(/\s+/g, ' ').slice(0, 200)}`);
    return null;
  }
}

function serversOf(role: Role, files: (string | null)[], warn: Warn): Role['mcpServers'] {
  const isWhole = (server?: McpServer): server is McpServer => Boolean(server?.command || server?.url);
  const entries = Object.entries(role.mcpServers).flatMap(([name, own]): [string, McpServer][] => {
    const listed = isWhole(own)
      ? [own]
      : files.map((text) => readJson(serversSchema, SERVERS, text, warn)?.mcpServers?.[name]);
    const server = listed.find(isWhole);
    if (server === undefined)
      warn(`${role.name}'s MCP server ${name} is in no ${SERVERS}, of the project or the team.`);
    return server === undefined || name === 'crewtab' ? [] : [[name, server]];
  });
  return Object.fromEntries(entries);
}

function skillSections(role: Role, skills: Skill[], warn: Warn): [string, string][] {
  const own = role.skills.flatMap((name) => {
    const skill = skills.find(({ names }) => names.includes(name));
    if (skill === undefined) warn(`${role.name}'s skill ${name} is in no .claude/skills, of the project or the team.`);
    return skill ?? [];
  });
  const isDenied = ({ names }: Skill): boolean =>
    role.disallowedTools
      .map(readRule)
      .some(
        ({ name, pattern }) => name === 'Skill' && (pattern === null || names.includes(pattern.replace(/[ :]\*$/, ''))),
      );
  const offered = skills.filter((skill) => skill.isOffered && !own.includes(skill) && !isDenied(skill));
  return [
    ...own.map(({ names, file, text }): [string, string] => [`Your skill ${names[0]} (${file})`, text]),
    [
      'Skills: when one fits your work, read its file and follow it',
      offered.map(({ names, description, file }) => `- ${names[0]}: ${description} (${file})`).join('\n'),
    ],
  ];
}

/** The parts of a call that the project's set-up changes. */
export async function withGuide(
  call: Pick<AgentCall, 'role' | 'system' | 'prompt' | 'root' | 'dir'>,
  project: Project | null,
  warn: Warn,
): Promise<Pick<AgentCall, 'role' | 'system' | 'prompt' | 'guide'>> {
  const folder = guideIn(realPath(call.dir));
  const repository = project && (await openRepository(project));
  const files = repository && (await branchFiles(repository));
  const inProject = async (name: string): Promise<string | null> => files?.read(posix.join(files.folder, name)) ?? null;

  const denials = readJson(settingsSchema, SETTINGS, await inProject(SETTINGS), warn)?.permissions?.deny ?? [];
  const rules = denials.map(readRule).filter(({ name }) => !isCrewtabTool(name));
  // In that file, one slash is the project's root.
  const deny = rules.map(({ name, pattern }) => ({
    name,
    pattern: name === 'Bash' ? pattern : (pattern?.replace(/^\/(?!\/)/, './') ?? null),
  }));
  const mcpServers = serversOf(call.role, [await inProject(SERVERS), readText(join(call.root, SERVERS))], warn);
  const role = { ...call.role, mcpServers };

  if (repository && files)
    await copyProjectSkills(files, repository, join(folder, 'skills'), join(call.dir, 'skills.git'));
  copyTeamSkills(call.root, join(folder, 'skills'));
  const skills = readSkills(join(folder, 'skills'));

  const whole: string[] = [];
  const parts: Guide['parts'] = [];
  for (const { path, text, globs } of files ? await readInstructions(files) : []) {
    if (globs === null && whole.join('').length + text.length <= ROOM) whole.push(text);
    else {
      const file = join(folder, `${parts.length + 1}-${posix.basename(path)}`);
      writeAtomically(file, text);
      parts.push({ globs: globs ?? ['**'], file, text });
    }
  }
  const sections: [string, string][] = [
    ["The project's instructions", whole.join('\n\n')],
    [
      "More of the project's instructions: read each before you change or judge the files that it is for",
      parts.map(({ globs, file }) => `- ${globs.join(', ')}: ${file}`).join('\n'),
    ],
    ...skillSections({ ...role, disallowedTools: [...role.disallowedTools, ...deny.map(writeRule)] }, skills, warn),
  ];
  const told = sections.flatMap(([title, body]) => (body === '' ? [] : `# ${title}\n\n${body}\n`));
  // This folder is the session's own, and its name would keep the system prompt out of the model's cache.
  const system = [call.system, ...told.filter((text) => !text.includes(folder))].join('\n');
  const prompt = [...told.filter((text) => text.includes(folder)), call.prompt].join('\n');
  return { role, system, prompt, guide: { deny, parts } };
}
