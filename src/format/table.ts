// format/: markdown to values and back. Pure, and the only code that imports remark.
import type * as z from 'zod/mini';
import { describeProblem, type Problem, Refusal } from '../task/problem.ts';

/** A file that is one markdown table, with a column for each key of `row`. */
export interface Table<Row> {
  title: string;
  row: z.ZodMiniType<Row> & { shape: object };
}

export type Cells = Record<string, string | number | null>;

function cell(value: string | number | null | undefined): string {
  if (value === null) return 'unknown';
  if (typeof value === 'number') return value.toFixed(6).replace(/\.?0+$/, '');
  return (value ?? '').replace(/[\r\n]+/g, ' ').replace(/[\\|<[`*]/g, '\\$&');
}

function line(cells: string[]): string {
  return `| ${cells.join(' | ')} |\n`;
}

/** It reads back what it writes, because a row that could not be read would stop the team. */
export function writeTable<Row extends Cells>(table: Table<Row>, rows: Row[]): string {
  const columns = Object.keys(table.row.shape);
  const body = rows.map((row) => line(columns.map((column) => cell(row[column]))));
  const text = [`# ${table.title}\n\n`, line(columns), line(columns.map(() => '---')), ...body].join('');
  try {
    readTable(table, text, '');
  } catch (error) {
    if (!(error instanceof BrokenRow)) throw error;
    throw new Refusal(`A row of "${table.title}" was not written, because ${error.problem.message}`);
  }
  return text;
}

export class BrokenRow extends Refusal {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(describeProblem(problem));
    this.problem = problem;
  }
}

const isDivider = (cells: string[] = []): boolean => cells.length > 0 && cells.every((it) => /^:?-+:?$/.test(it));

/** A row that cannot be read is a refusal: these tables hold caps and pauses, which must not be guessed at. */
export function readTable<Row>(table: Table<Row>, text: string, path: string): Row[] {
  const lines = text.split('\n').flatMap((source, at) => {
    if (!source.trimStart().startsWith('|')) return [];
    const cells = [...source.matchAll(/\|((?:\\.|[^\\|])*)(?=\|)/g)];
    return [{ number: at + 1, cells: cells.map(([, value = '']) => value.trim().replace(/\\(.)/g, '$1')) }];
  });
  // Told by what they hold, not by their place: a table that has lost its head must not lose its first rows too.
  const known = Object.keys(table.row.shape);
  const heads = lines.filter(
    ({ cells }, at) => known.every((column) => cells.includes(column)) || (at === 0 && isDivider(lines[1]?.cells)),
  );
  const columns = heads[0]?.cells ?? known;
  const rows = lines.filter((row) => !heads.includes(row) && !isDivider(row.cells));
  return rows.map(({ number, cells }) => {
    const row = table.row.safeParse(Object.fromEntries(columns.map((column, at) => [column, cells[at]])));
    if (row.success) return row.data;
    const message = `this row's ${String(row.error.issues[0]?.path[0])} cannot be read`;
    // Not `git checkout`: the edit that broke it may be committed already.
    const help = [`crewtab writes this file. Mend the row. To see what it was: git log -p -- ${path}`];
    throw new BrokenRow({ path, line: number, column: 1, message, help, severity: 'error' });
  });
}
