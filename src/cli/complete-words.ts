// What may come next on a command line. A value is always a name of crewtab's own; a title is only shown beside it.
import { homedir } from 'node:os';
import type { Option, Command as Program } from 'commander';
import { findRoot } from '../store/read/team.ts';
import { openView, type View } from '../store/read/view.ts';
import { oneLine } from '../task/notices.ts';
import { isFinished, STATUSES, type Status } from '../task/task.ts';

type Choice = [value: string, about?: string];
type Source = (team: () => Promise<View>, command: string) => Promise<Choice[]>;

const OPEN: Status[] = STATUSES.filter((status) => !isFinished({ status }));

/** The tasks that a command can act on, where that is not the open ones. */
const TASKS_FOR: Record<string, readonly Status[]> = {
  show: STATUSES,
  history: STATUSES,
  logs: STATUSES,
  approve: ['in-review'],
  reject: ['in-review'],
  unblock: ['blocked'],
};

const fixed =
  (values: readonly string[]): Source =>
  async () =>
    values.map((value) => [value]);
const both =
  (...sources: Source[]): Source =>
  async (team, command) =>
    (await Promise.all(sources.map((source) => source(team, command)))).flat();
const agents: Source = async (team) => (await team()).team.settings.agents.map((name) => [name]);
const projects: Source = async (team) => Object.keys((await team()).team.settings.projects).map((name) => [name]);
const tasks: Source = async (team, command) =>
  (await team()).board.tasks
    .filter(({ status }) => (TASKS_FOR[command] ?? OPEN).includes(status))
    .map(({ id, title }) => [id, title]);
const openTasks: Source = (team) => tasks(team, '');

/** By the name of the argument or the option. */
const SOURCES: Record<string, Source> = {
  agent: agents,
  reviewer: both(agents, fixed(['owner'])),
  project: both(projects, fixed(['none'])),
  id: tasks,
  of: both(agents, tasks),
  dependsOn: openTasks,
  on: openTasks,
  without: openTasks,
  status: fixed(STATUSES),
  by: fixed(['day', 'week']),
  shell: fixed(['bash', 'zsh', 'fish']),
};

interface Place {
  command: Program;
  folder: string;
  /** The option whose value comes next. */
  option: Option | undefined;
  given: string[];
}

function placeAfter(program: Program, words: string[]): Place {
  const place: Place = { command: program, folder: '.', option: undefined, given: [] };
  for (const word of words) {
    const { option, command } = place;
    const named = command.options.find(({ long, short }) => word === long || word === short);
    const sub = command.commands.find((known) => known.name() === word);
    if (option?.short === '-C') place.folder = word.replace(/["'\\]/g, '').replace(/^(~|\$HOME)(?=\/|$)/, homedir());
    place.option = option === undefined && named?.required ? named : undefined;
    if (option !== undefined || word.startsWith('-')) continue;
    if (sub !== undefined && place.given.length === 0) place.command = sub;
    else place.given.push(word);
  }
  return place;
}

async function choicesAt({ command, folder, option, given }: Place, typed: string): Promise<Choice[]> {
  const help = command.createHelp();
  if (option === undefined && typed.startsWith('-'))
    return help.visibleOptions(command).map(({ long, short, description }) => [long ?? short ?? '', description]);
  if (option === undefined && command.parent === null)
    return help.visibleCommands(command).map((sub) => [sub.name(), sub.description()]);
  const source = SOURCES[option?.attributeName() ?? command.registeredArguments[given.length]?.name() ?? ''];
  return source?.(async () => openView(findRoot(folder)), command.name()) ?? [];
}

/** A line for each choice: its value, then a tab and its description if it has one. The last word is being typed. */
export async function completeWords(program: Program, words: string[]): Promise<string> {
  const last = words.at(-1) ?? '';
  // bash splits `--agent=sa` at the sign, where zsh and fish keep it whole.
  const [, flag, typed = ''] = /^(?:(--[\w-]+)=|=$)?(.*)$/s.exec(last) ?? [];
  const before = [...words.slice(0, -1).filter((word) => word !== '='), ...(flag ? [flag] : [])];
  // Outside a team, or with a broken one, there is nothing to offer.
  const choices = await choicesAt(placeAfter(program, before), typed).catch((): Choice[] => []);
  return choices
    .filter(([value]) => /^[\w.-]+$/.test(value) && value.toLowerCase().startsWith(typed.toLowerCase()))
    .map(([value, about]) => `${flag ? `${flag}=` : ''}${value}${about ? `\t${oneLine(about, 80)}` : ''}`)
    .join('\n');
}
