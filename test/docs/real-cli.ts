// The real commands with their real options, parsed but never run.
import { vi } from 'vitest';
import { GROUPS } from '../../src/cli/catalog.ts';
import { declareInputs, readInputs, TextProgram } from '../../src/cli/options.ts';

// The CLI itself has no use for a command's callers or its whole schema, so it does not keep them.
vi.mock('../../src/cli/cli-command.ts', async (importOriginal) => {
  const real = await importOriginal();
  const cliCommand = (command, how) => ({ ...real.cliCommand(command, how), definition: command, file: how.file });
  return { ...real, cliCommand };
});

export const SHOWN = GROUPS.map(([heading, commands]) => [heading, commands.filter(({ hidden }) => !hidden)]);

export function declared(command, parent = new TextProgram('crewtab')) {
  const sub = parent.command(command.name);
  declareInputs(sub, command);
  if (command.watchable) sub.option('--watch', 'Keep it up to date until interrupted');
  return sub;
}

/** What the CLI would say against these arguments, or null. */
export function usageError(args: string[]) {
  const withGlobals = (program) => program.option('-C <dir>').option('--json');
  const program = withGlobals(new TextProgram('crewtab').version('0').enablePositionalOptions().exitOverride());
  program.configureOutput({ writeOut() {}, writeErr() {} });
  for (const command of GROUPS.flatMap(([, commands]) => commands)) {
    const sub = withGlobals(declared(command, program));
    sub.action(() => {
      const input = readInputs(sub, command);
      const { file, ...rest } = input;
      command.definition.input.parse(command.file ? { ...rest, [command.file]: file } : input);
    });
  }
  try {
    program.parse(args, { from: 'user' });
    return null;
  } catch (error) {
    return error.exitCode === 0 ? null : error;
  }
}
