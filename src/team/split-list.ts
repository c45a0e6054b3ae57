const DEPTH: Record<string, number> = { '(': 1, '{': 1, '[': 1, ')': -1, '}': -1, ']': -1 };

/** Splits at separators outside brackets, so that `Bash(a, b)` and `*.{ts,js}` stay whole. */
export function splitList(text: string, separator: RegExp = /[,\n]/): string[] {
  const items = [''];
  let depth = 0;
  for (const character of text) {
    depth += DEPTH[character] ?? 0;
    if (depth <= 0 && separator.test(character)) items.push('');
    else items[items.length - 1] += character;
  }
  return items.map((item) => item.trim()).filter(Boolean);
}
