import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readPlan } from '../../src/format/plan/read-plan.ts';
import { parseQueue } from '../../src/format/queue/read/parse-queue.ts';
import { readRole } from '../../src/format/role/read-role.ts';
import { readSettings } from '../../src/team/read-settings.ts';
import { roleSchema } from '../../src/team/role.ts';
import { settingsSchema } from '../../src/team/settings.ts';
import { PACKAGE_ROOT } from '../support/scratch.ts';
import { nodesOf, PAGES } from './pages.ts';
import { SHOWN, usageError } from './real-cli.ts';
import { settingsJsonSchema } from './references.ts';

const NODES = PAGES.flatMap(nodesOf);
const blocks = (...languages) => NODES.filter(({ type, lang }) => type === 'code' && languages.includes(lang));

/** Fails with every example's complaints, and also when no example was found. */
function expectSound(examples, complaintsOf) {
  expect(examples).not.toEqual([]);
  expect(examples.flatMap((it) => complaintsOf(it).map((complaint) => `${it.place}: ${complaint}`))).toEqual([]);
}

/** The arguments of each call of crewtab in some shell. */
function callsIn(shell: string) {
  const commands = [[]];
  for (const word of shell.replaceAll('\\\n', '').match(/#.*|[\n;&|>]|(?:"[^"]*"|'[^']*'|[^\s;&|>"'])+/g) ?? []) {
    if (/^[#\n;&|>]/.test(word)) commands.push([]);
    else if (word !== '$') commands.at(-1).push(word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
  }
  return commands.filter(([program]) => program === 'crewtab').map((words) => words.slice(1));
}

const refusals = (shell) => callsIn(shell).flatMap((args) => usageError(args) ?? []);

test('every command line in the manual and in the help parses', () => {
  const wrong = 'cd x && crewtab add sage "a # b" --priority high; crewtab lsit # crewtab nothing';
  expect(refusals(wrong)).toHaveLength(2);
  const help = SHOWN.flatMap(([, commands]) => commands).flatMap(({ name, examples }) =>
    examples.map((example) => ({ place: `help ${name}`, value: `crewtab ${example}` })),
  );
  const prompted = blocks(null, 'console').map((it) => ({ ...it, value: it.value.replace(/^(?!\$ ).*/gm, '') }));
  expectSound([...help, ...blocks('sh', 'bash'), ...prompted], ({ value }) => refusals(value).map(String));
});

test('a command that is named in a sentence exists, and so do its options', () => {
  const named = NODES.filter(({ type, value }) => type === 'inlineCode' && /^crewtab [^<]+$/.test(value));
  expectSound(named, ({ value }) => refusals(value).filter(({ code }) => code?.startsWith('commander.unknown')));
});

test('every example of settings or of a role loads, and the JSON Schema takes the settings', () => {
  const validate = new Ajv({ validateFormats: false }).compile(JSON.parse(settingsJsonSchema()));
  expect(validate({ agents: ['sage'], limits: { sesions: 1 } })).toBe(false);
  expect(validate({ agents: ['sage'], runner: 'claude' })).toBe(false);
  const starter = readFileSync(join(PACKAGE_ROOT, 'crewtab.yaml'), 'utf8');
  const examples = [
    ...blocks('yaml'),
    ...blocks('markdown').filter(({ value }) => value.startsWith('---')),
    { place: 'crewtab.yaml', value: starter },
    { place: 'crewtab.yaml, uncommented', value: starter.replace(/^# (?=\w+:$| )/gm, '') },
  ];
  const isRoleKey = (key) => key in roleSchema.shape && !(key in settingsSchema.shape);
  expectSound(examples, ({ value }) => {
    const role = (text) => readRole(text, 'kai', 'kai.md').problems.map(({ message }) => message);
    if (value.startsWith('---')) return role(value);
    if (Object.keys(parse(value)).some(isRoleKey)) return role(`---\n${value}\n---\nWork.\n`);
    const whole = /^agents:/m.test(value) ? value : `${starter.match(/^agents:.*/m)}\n${value}`;
    const problems = readSettings(whole).problems.map(({ message }) => message);
    return validate(parse(whole)) ? problems : [...problems, JSON.stringify(validate.errors)];
  });
});

test('every example of a queue or a plan lints clean', () => {
  const queues = blocks('markdown').filter(({ value }) => /^(## TASK|- \*\*)/m.test(value));
  expectSound(queues, ({ value }) => {
    if (/^## STEP/m.test(value)) return readPlan(value, 'plan.md').problems.map(({ message }) => message);
    const text = /^## TASK/m.test(value) ? value : `## TASK-1: A task\n\n${value}`;
    return parseQueue(text, { path: 'TASK_QUEUE.md', agent: 'sage' }).problems.map(({ message }) => message);
  });
});

test('every relative link leads to a file, and to its heading', () => {
  const textOf = (node) => node.value ?? node.children.map(textOf).join('');
  const anchorOf = (heading) =>
    textOf(heading)
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const links = NODES.filter(({ url }) => url !== undefined && !/^\w+:/.test(url));
  expectSound(links, ({ page, url }) => {
    const [file, anchor] = url.split('#');
    const target = file === '' ? page : join(dirname(page), file);
    const isHeading = (node) => node.page === target && node.type === 'heading' && anchorOf(node) === anchor;
    return existsSync(join(PACKAGE_ROOT, target)) && (!anchor || NODES.some(isHeading)) ? [] : [url];
  });
});
