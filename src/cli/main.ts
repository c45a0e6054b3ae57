// cli/: a front end. It reads arguments, calls one command and shows the result.

import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { CommanderError, type Command as Program } from 'commander';
import packageJson from '../../package.json' with { type: 'json' };
import { makeRuntime } from '../engine/runtime.ts';
import { hasCode } from '../os/files.ts';
import type { Runtime } from '../rules/runtime.ts';
import { findRoot } from '../store/read/team.ts';
import { messageOf, Refusal } from '../task/problem.ts';
import type { CliCommand } from './cli-command.ts';
import { COMPLETE } from './completion.ts';
import { commandsFor, type Groups } from './load-commands.ts';
import { declareInputs, readInputs, TextProgram } from './options.ts';
import { screenOf } from './screen.ts';
import { printable } from './terminal.ts';

function print(stream: NodeJS.WriteStream, text: string): void {
  if (text !== '') stream.write(`${printable(text)}\n`);
}

async function progressOf(command: CliCommand, root: string): Promise<() => void> {
  // A pager that reads the output has the terminal too. `mcp` waits for its client, which is no work.
  const seen = process.stderr.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb' && command.name !== 'mcp';
  return seen ? (await import('./progress.ts')).showProgress(command, root) : (): void => {};
}

async function execute(command: CliCommand, parsed: Program): Promise<void> {
  const {
    C: folder = '.',
    json = false,
    watch,
  } = parsed.optsWithGlobals<{ C?: string; json?: boolean; watch?: boolean }>();
  const root = command.teamless ? resolve(folder) : findRoot(folder);
  const input = readInputs(parsed, command);
  const place: Pick<Runtime, 'root' | 'argv' | 'now'> = {
    root,
    argv: [process.execPath, realpathSync(process.argv[1] ?? '')],
    now: Date.now,
  };
  if (watch && command.watchable) {
    const silent = makeRuntime({ ...place, warn: () => {}, report: () => {} });
    return (await import('./watch.ts')).watch(() => command.execute(silent, input), json);
  }
  const endProgress = await progressOf(command, root);
  const tell = (stream: NodeJS.WriteStream, text: string): void => {
    endProgress();
    print(stream, text);
  };
  const runtime = makeRuntime({
    ...place,
    warn: (text) => tell(process.stderr, text),
    report(text, data): void {
      if (json && data !== undefined) process.stdout.write(`${JSON.stringify(data)}\n`);
      else tell(json ? process.stderr : process.stdout, text);
    },
  });
  const result = await command.execute(runtime, input).finally(endProgress);
  const text = json ? JSON.stringify(result.data ?? null, null, 2) : result.text(screenOf(process.stdout));
  if (text !== '') process.stdout.write(`${text}\n`);
  if (result.failed) process.exitCode = 1;
}

function buildProgram(groups: Groups): Program {
  const program = new TextProgram('crewtab')
    .description(packageJson.description)
    .version(packageJson.version)
    .option('-C <dir>', 'Run as if started in this folder')
    .option('--json', 'Print the result as JSON')
    // Otherwise a title or a comment that reads `--version` would be taken for the option.
    .enablePositionalOptions()
    .showHelpAfterError('See crewtab --help.')
    .addHelpText(
      'after',
      '\nExamples:\n  crewtab demo\n  crewtab init my-team\n  crewtab add sage "Write the launch article"\n  crewtab help add',
    )
    .exitOverride();
  for (const [heading, commands] of groups) {
    program.commandsGroup(`${heading}:`);
    for (const command of commands) {
      const sub = program.command(command.name, { hidden: command.hidden }).description(command.summary);
      declareInputs(sub, command);
      if (command.watchable) sub.option('--watch', 'Keep it up to date until interrupted');
      sub
        .option('--json', 'Print the result as JSON')
        .addOption(sub.createOption('-C <dir>').hideHelp())
        .showHelpAfterError(`See crewtab ${command.name} --help.`)
        .addHelpText('after', ['\nExamples:', ...command.examples.map((example) => `  crewtab ${example}`)].join('\n'))
        .action(() => execute(command, sub));
    }
  }
  return program;
}

async function main(): Promise<void> {
  const args = process.argv.slice(2);
  const [first, ...words] = args;
  const program = buildProgram(await commandsFor(args));
  // A half-typed line is not for the parser, which would refuse it.
  if (first === COMPLETE)
    print(process.stdout, await (await import('./complete-words.ts')).completeWords(program, words));
  else await program.parseAsync();
}

function explain(error: unknown): string {
  if (hasCode(error, 'ENOSPC', 'EDQUOT')) return 'The disk is full. Free some space and try again.';
  const denied = hasCode(error, 'EACCES', 'EPERM', 'EROFS');
  return (
    messageOf(error) +
    (denied ? "\n  Run crewtab as the user who owns the team's files, or give them back with chown -R." : '')
  );
}

// `crewtab list | head` closes the pipe early, and that is no failure.
process.stdout.on('error', (error) => {
  if (!hasCode(error, 'EPIPE')) throw error;
  process.exit();
});

main().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  print(process.stderr, process.env.CREWTAB_DEBUG && error instanceof Error ? String(error.stack) : explain(error));
  process.exitCode = error instanceof Refusal && error.kind === 'usage' ? 2 : 1;
});
