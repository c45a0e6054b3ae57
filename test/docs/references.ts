// Writes the references from the schemas. `npm run docs` saves them.
import { stringify } from 'yaml';
import { roleSchema } from '../../src/team/role.ts';
import { settingsSchema } from '../../src/team/settings.ts';
import { branch, shapeOf } from '../../src/team/shape.ts';
import { declared, SHOWN } from './real-cli.ts';

const GENERATED = '<!-- Generated from the schemas by `npm run docs`. Change them, not this file. -->';
const CALLERS = {
  owner: 'you',
  work: 'an agent at work',
  review: 'a reviewer',
  triage: "a heartbeat's triage",
  outside: 'an agent with an API token',
};

const code = (text) => `\`${text}\``;
const page = (...parts) => `${parts.flat(2).filter(Boolean).join('\n\n')}\n`;
/** Outside code, `<name>` would be taken for HTML and `*` for emphasis. */
const prose = (text) => text.replace(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`));

function table(heads, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length === 0 ? '' : [heads, heads.map(() => '---'), ...rows].map(line).join('\n');
}

function commandSection(command) {
  const { registeredArguments, options } = declared(command);
  const spelled = ({ required, variadic, _name }) =>
    `${required ? '<' : '['}${_name}${variadic ? '...' : ''}${required ? '>' : ']'}`;
  const inputs = [
    ...registeredArguments.map((argument) => [code(spelled(argument)), prose(argument.description)]),
    ...options.map((it) => [code(it.flags), prose(it.description) + (it.mandatory ? ' (required)' : '')]),
  ];
  const { callers } = command.definition;
  const who = callers === 'anyone' ? 'anyone' : callers.map((caller) => CALLERS[caller] ?? caller).join(', ');
  return [
    `### ${command.name}`,
    `${prose(command.summary)}. Who may: ${who}.`,
    table(['argument or option', 'meaning'], inputs),
    ['```sh', ...command.examples.map((example) => `crewtab ${example}`), '```'].join('\n'),
  ];
}

export function commandsPage() {
  const links = (commands) => commands.map(({ name }) => `[${name}](#${name})`).join(', ');
  return page(
    '# Commands',
    GENERATED,
    `Every command takes \`--json\`, and \`-C DIR\` to run as if started in that folder. Exit 0 is success, 1 a refusal or a
failure, and 2 wrong usage. Arguments go in the order of their table, and those in square brackets may be left out.`,
    `"Who may" is the first check. A command may ask for more, such as that the task is the agent's own, or that the agent
is the manager.`,
    SHOWN.map(([heading, commands]) => `- ${heading}: ${links(commands)}`).join('\n'),
    SHOWN.map(([heading, commands]) => [`## ${heading}`, ...commands.flatMap(commandSection)]),
  );
}

const yaml = (value) =>
  stringify(value, { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 }).trim();
const isSection = (shape) => shape.type === 'object' && shape.properties !== undefined;
const TYPES = { string: 'text', integer: 'whole number', number: 'number', boolean: '`true` or `false`' };

function typeOf(shape) {
  if (shape.anyOf) return [...new Set(shape.anyOf.map(typeOf))].join(', or ');
  if (shape.enum || shape.const) return (shape.enum ?? [shape.const]).map(code).join(', ');
  if (shape.type === 'array') return isSection(shape.items) ? 'list of sections' : 'list';
  if (shape.type === 'object') return isSection(shape) ? 'section' : 'map by name';
  return /^\d+[smhdw]$/.test(shape.examples?.[0]) ? 'duration' : (TYPES[shape.type] ?? shape.type);
}

/** The keys beneath this one, and what leads to them. */
function inner(outer, path) {
  const shape = branch(outer, true);
  const isOneOfSeveral = outer.anyOf?.filter(isSection).length > 1;
  if (isSection(shape)) return [isOneOfSeveral ? { ...shape, required: [] } : shape, path];
  if (shape.items) return inner(shape.items, `${path}[]`);
  return shape.additionalProperties ? inner(shape.additionalProperties, `${path}.<name>`) : null;
}

function keySections(shape, path, heading) {
  const keys = Object.entries(shape.properties);
  const rows = keys.map(([key, value]) => {
    const isEmpty = value.default === undefined || /^(\{\}|\[\]|"")$/.test(yaml(value.default));
    const fallback = shape.required?.includes(key) ? 'required' : isEmpty ? '' : code(yaml(value.default));
    const example = fallback.startsWith('`') || inner(value, '') ? undefined : value.examples?.[0];
    const meaning = prose(value.description ?? '') + (example === undefined ? '' : ` Example: ${code(yaml(example))}`);
    return [code(key), typeOf(value), fallback, meaning];
  });
  const below = keys.map(([key, value]) => inner(value, path ? `${path}.${key}` : key)).filter(Boolean);
  return [
    heading,
    table(['key', 'type', 'default', 'meaning'], rows),
    ...below.flatMap(([section, at]) => keySections(section, at, `### ${code(at)}`)),
  ];
}

export function settingsPage() {
  return page(
    '# Settings and roles',
    GENERATED,
    `A team's settings are in \`crewtab.yaml\`. An agent's role is \`agents/<name>.md\`, in Claude Code's agent-file format:
frontmatter, then the prompt. \`crewtab lint\` checks both. A duration has its unit, as in \`90s\`, \`15m\`, \`2h\`, \`7d\` or \`1w\`.`,
    `The first line of the starter \`crewtab.yaml\` names \`crewtab.schema.json\`, which lies beside it. An editor with the YAML
language server then completes and checks the keys, offline. The schema knows only the plain spellings, and crewtab
reads a few more, such as \`$50\`. After an upgrade, delete the schema and run \`crewtab init\` for the new one.`,
    keySections(shapeOf(settingsSchema), '', '## crewtab.yaml'),
    keySections(shapeOf(roleSchema), '', "## A role's frontmatter"),
  );
}

export function settingsJsonSchema() {
  const { $schema: _, ...shape } = shapeOf(settingsSchema);
  // Editors know this draft best, and the settings use nothing newer.
  const schema = { $schema: 'http://json-schema.org/draft-07/schema#', title: 'crewtab.yaml', ...shape };
  return `${JSON.stringify(schema, null, 2)}\n`;
}
