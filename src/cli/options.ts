// A command's arguments and options come from its zod input, so the two cannot drift apart.
import { Option, type ParseOptionsResult, Command as Program } from 'commander';
import * as z from 'zod/mini';
import type { CliCommand } from './cli-command.ts';

/** No option has a space in its name, so `"- first point"` and `"--force is ignored"` are arguments. */
export class TextProgram extends Program {
  override createCommand(name?: string): Program {
    return new TextProgram(name);
  }

  override parseOptions(args: string[]): ParseOptionsResult {
    const { operands, unknown } = super.parseOptions(args);
    const isText = this.commands.length === 0 && !unknown.some((word) => /^-[^\s=]+(=|$)/.test(word));
    return isText ? { operands: [...operands, ...unknown], unknown: [] } : { operands, unknown };
  }
}

type Kind = 'flag' | 'number' | 'list' | 'text';

function kindOf(schema: z.core.$ZodType): Kind {
  if (schema instanceof z.core.$ZodOptional) return kindOf(schema._zod.def.innerType);
  if (schema instanceof z.core.$ZodUnion)
    return schema._zod.def.options.some((option) => kindOf(option) === 'list') ? 'list' : 'text';
  if (schema instanceof z.core.$ZodArray) return 'list';
  if (schema instanceof z.core.$ZodBoolean) return 'flag';
  return schema instanceof z.core.$ZodNumber ? 'number' : 'text';
}

/** `P1` is 1, and `1,000` is 1000. What is no number stays as typed, for the command to refuse. */
function toNumber(value: string): number | string {
  return /^p?-?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$/i.test(value) ? Number(value.replace(/[p,]/gi, '')) : value;
}

export function declareInputs(program: Program, { shape, positional }: CliCommand): void {
  const about = (schema: z.core.$ZodType): string => z.globalRegistry.get(schema)?.description ?? '';
  for (const key of positional) {
    const schema = shape[key];
    if (schema === undefined) continue;
    const name = kindOf(schema) === 'list' ? `${key}...` : key;
    program.argument(schema instanceof z.core.$ZodOptional ? `[${name}]` : `<${name}>`, about(schema));
  }
  for (const [key, schema] of Object.entries(shape).filter(([key]) => !positional.includes(key))) {
    const kind = kindOf(schema);
    const value = { flag: '', number: ' <n>', list: ' <value>', text: ' <value>' }[kind];
    const flags = `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}${value}`;
    const option = new Option(flags, about(schema) + (kind === 'list' ? ' (repeatable)' : ''));
    if (kind === 'list') option.argParser((next: string, earlier: string[] | undefined) => [...(earlier ?? []), next]);
    if (kind === 'number') option.argParser(toNumber);
    program.addOption(option.makeOptionMandatory(!(schema instanceof z.core.$ZodOptional)));
  }
}

export function readInputs(program: Program, { shape, positional }: CliCommand): Record<string, unknown> {
  const given = Object.keys(shape).map((key): [string, unknown] => {
    const at = positional.indexOf(key);
    return [key, at === -1 ? program.getOptionValue(key) : program.processedArgs[at]];
  });
  return Object.fromEntries(
    given.filter(([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0)),
  );
}
