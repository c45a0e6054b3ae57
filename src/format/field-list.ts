// The fields of a message or a verdict: a list under its heading, written like a task's.

/** Each key's label, in the order in which they are written. */
export type Labels = Record<string, string>;

const FIELD = /^[-*] \*\*([\w ]+)\*\*: (.*)$/;

/** Values are names, IDs and words of a fixed set, never free text. */
export function writeFieldList(labels: Labels, values: Record<string, string | number | null | undefined>): string[] {
  return Object.entries(labels).flatMap(([key, label]) => (values[key] ? `- **${label}**: ${values[key]}` : []));
}

/** The fields that begin at `start`, and the line after them. */
export function readFieldList(
  labels: Labels,
  lines: string[],
  start: number,
): { values: Record<string, string>; end: number } {
  const values: Record<string, string> = {};
  for (let end = start; ; end++) {
    const [, label, value = ''] = FIELD.exec(lines[end] ?? '') ?? [];
    const key = Object.keys(labels).find((known) => labels[known] === label);
    if (key === undefined) return { values, end };
    values[key] = value.trim();
  }
}
