import type { Problem } from '../../task/problem.ts';
import { checkValues } from '../../team/check-values.ts';
import { nearest, respell } from '../../team/nearest.ts';
import { plainLines, readYaml, type Slip } from '../../team/read-yaml.ts';
import { type Role, roleSchema } from '../../team/role.ts';
import { isRecord } from '../../team/shape.ts';
import { splitList } from '../../team/split-list.ts';
import { isBlank } from '../../team/tidy.ts';
import { doubtTool, IDLE_TOOLS, readTools, serverOf } from '../../team/tool-names.ts';
import { type Entry, splitRoleFile } from './frontmatter.ts';
import { misnamedRestriction, strayRestrictions } from './lost-restrictions.ts';

/** With a role, the problems are warnings. */
export type RoleReading = { role: Role; problems: Problem[] } | { role: null; problems: Problem[] };

const KEYS = Object.keys(roleSchema.shape);
/** Claude Code or its like act on these and crewtab does not. Other keys are labels, or lines of a description. */
const UNUSED: string[] = [
  ...['hooks', 'effort', 'permissionMode', 'memory', 'background', 'isolation', 'initialPrompt', 'omitClaudeMd'],
  ...['experimental', 'temperature', 'thinking', 'max_tokens', 'timeout'],
];

/** Undefined if the entry is not valid YAML. */
function strictValue({ text }: Entry): unknown {
  const { value } = readYaml(`key: ${text}\n`);
  return isRecord(value) && Object.keys(value).length === 1 ? value.key : undefined;
}

/** A list in any of its spellings, as one text with commas. YAML cuts `[Bash(a, b)]` in two, and this rejoins it. */
function listText(entry: Entry): string {
  const value = strictValue(entry);
  if (isBlank(value)) return '';
  const items = [value].flat();
  if (items.every((item) => typeof item === 'string')) return items.join(', ');
  const bare = entry.text.replace(/(^|\s)#.*/g, '').replace(/^\s*- /gm, '');
  return splitList(bare.trim().replace(/^\[(.*)\]$/s, '$1'))
    .map((item) => item.replace(/^(["'])(.*)\1$/, '$2'))
    .join(',');
}

function looseValue(entry: Entry): unknown {
  return strictValue(entry) ?? entry.text.trim();
}

/** Null leaves the key out. An empty `tools` or `paths` is an empty list: it allows nothing. */
const READERS: Record<string, (entry: Entry) => unknown> = {
  description: (entry) => {
    const value = strictValue(entry);
    return (typeof value === 'string' ? value : entry.text).trim();
  },
  tools: (entry) => {
    const text = listText(entry);
    return /^(\*|all( tools)?)$/i.test(text) ? null : readTools(text.replace(/^none$/i, ''));
  },
  disallowedTools: (entry) => readTools(listText(entry).replace(/^none$/i, '')),
  paths: (entry) => splitList(listText(entry)),
  skills: (entry) => splitList(listText(entry)),
  // Claude Code takes a list, of names and of names with their settings.
  mcpServers: (entry) => {
    const named = (item: unknown): [string, unknown][] =>
      isRecord(item) ? Object.entries(item) : splitList(String(item)).map((name) => [name, {}]);
    const value = looseValue(entry);
    if (isBlank(value)) return null;
    return strictValue(entry) === undefined ? value : Object.fromEntries([value].flat().flatMap(named));
  },
  model: (entry) => {
    const value = looseValue(entry);
    const alias = typeof value === 'string' ? respell(value, ['inherit', 'opus', 'sonnet', 'haiku']) : null;
    return alias === 'inherit' ? null : (alias ?? value);
  },
};

function toolProblems(key: string, line: number, rules: unknown): { errors: Slip[]; warnings: Slip[] } {
  const doubts = (Array.isArray(rules) ? rules : []).flatMap((rule) => doubtTool(String(rule)) ?? []);
  // A misspelt tool is one tool fewer, but a misspelt ban is one more.
  const fatal = doubts.filter(({ kind }) => kind === 'unreadable' || (kind === 'misspelt' && key !== 'tools'));
  const place = ({ message, help }: Pick<Slip, 'message' | 'help'>): Slip => ({ line, column: 1, message, help });
  return { errors: fatal.map(place), warnings: doubts.filter((doubt) => !fatal.includes(doubt)).map(place) };
}

function unknownKeyWarnings({ key, line, text }: Entry): Slip[] {
  if (respell(key, UNUSED) !== null) {
    return text.trim() === 'default'
      ? []
      : [{ line, column: 1, message: `"${key}" has no effect in crewtab`, help: [] }];
  }
  const near = nearest(key, KEYS);
  return near === null ? [] : [{ line, column: 1, message: `unknown key "${key}"`, help: [`Did you mean "${near}"?`] }];
}

function idleToolWarnings({ tools = [], mcpServers }: Pick<Role, 'tools' | 'mcpServers'>, line: number): Slip[] {
  const servers = ['crewtab', ...Object.keys(mcpServers)];
  return tools.flatMap((rule) => {
    const name = rule.replace(/\(.*/s, '');
    const server = serverOf(name);
    const why = server === null || servers.includes(server) ? IDLE_TOOLS.get(name) : `Add ${server} to mcpServers.`;
    return why === undefined ? [] : [{ line, column: 1, message: `"${name}" has no effect in crewtab`, help: [why] }];
  });
}

/** Reads an agent file in Claude Code's format. The agent is `name`, whatever the file calls it. */
export function readRole(text: string, name: string, path: string): RoleReading {
  const file = splitRoleFile(plainLines(text));
  const errors = [...file.slips];
  const warnings: Slip[] = [];
  const lines = new Map<string, number>();
  const typed: Record<string, unknown> = {};
  if (text.includes('\0'))
    errors.push({ line: 1, column: 1, message: 'this is not UTF-8', help: ['Save it as UTF-8.'] });

  for (const entry of file.entries ?? []) {
    const { line } = entry;
    const key = respell(entry.key, KEYS);
    if (key === null) {
      const misnamed = misnamedRestriction(entry);
      if (misnamed === null) warnings.push(...unknownKeyWarnings(entry));
      else errors.push(misnamed);
    } else if (lines.has(key)) {
      errors.push({ line, column: 1, message: `${key} is set twice`, help: [`Keep this or line ${lines.get(key)}.`] });
    } else {
      lines.set(key, line);
      typed[key] = (READERS[key] ?? looseValue)(entry);
    }
  }
  for (const key of ['tools', 'disallowedTools']) {
    const found = toolProblems(key, lines.get(key) ?? 1, typed[key]);
    errors.push(...found.errors);
    warnings.push(...found.warnings);
  }
  if (file.slips.length === 0) errors.push(...strayRestrictions(file, [...lines.keys()]));

  const { data, faults } = checkValues(typed, roleSchema);
  errors.push(
    ...faults.map(({ at, message, help }) => ({ line: lines.get(String(at[0])) ?? 1, column: 1, message, help })),
  );
  if (data !== null) warnings.push(...idleToolWarnings(data, lines.get('tools') ?? 1));
  const problems = [
    ...errors.map((slip): Problem => ({ path, severity: 'error', ...slip })),
    ...warnings.map((slip): Problem => ({ path, severity: 'warning', ...slip })),
  ].sort((a, b) => a.line - b.line);
  if (data === null || errors.length > 0) return { role: null, problems };
  return { role: { ...data, name, prompt: file.body.trim() }, problems };
}
