// actions/: the owner's actions as forms. Each sends one command, and the command decides whether it is allowed.

export interface Field {
  name: string;
  label: string;
  kind?: 'text' | 'long' | 'number' | 'dollars' | 'flag' | 'files';
  options?: string[];
  value?: string;
  hint?: string;
  required?: boolean;
}

/** What was typed, by field, or a chosen file's name. A field that is empty is left out. */
export type Values = Record<string, string | undefined>;

/** Of the commands' answers, what a dialog goes on with. */
export interface Answer {
  id: string;
  dir?: string;
  revert?: { id: string };
}

export interface Action {
  title: string;
  verb: string;
  /** On the button that opens it, if that is not its verb. */
  opener?: string;
  about?: string;
  method?: 'PATCH';
  path: string;
  fields: Field[];
  /** By default, the values as they are. Null if there is nothing to send. */
  body?(values: Values): object | null;
  /** What to read before the dialog closes. */
  outcome?(answer: Answer): string;
  /** The task to show next. */
  leadsTo?(answer: Answer): string | undefined;
}

export const needed = (name: string, label: string): Field => ({ name, label, kind: 'long', required: true });
export const wanted = (name: string, label: string): Field => ({ name, label, kind: 'long' });

/** A browser takes spaces for an answer. */
export function unanswered(fields: Field[], values: Values): string | null {
  const empty = fields.find(({ name, required }) => required && values[name] === undefined);
  return empty ? `Fill in "${empty.label}".` : null;
}

/** A command's refusal, with the form's names for its inputs, and without the hints that only a terminal needs. */
export function inFormWords(refusal: string, fields: Field[]): string {
  const labelled = (whole: string, name: string): string => {
    const field = fields.find((each) => each.name === name);
    return field ? `${field.label}: ` : whole;
  };
  return refusal
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !/^(See|Example:) crewtab /.test(line))
    .map((line) => line.replace(/^(\w+): /, labelled).replace(/: crewtab show TASK-\d+$/, '.'))
    .map((line) => line.replace(/Too big: expected string to have <=(\d+) characters/, 'at most $1 characters'))
    .join('\n');
}
