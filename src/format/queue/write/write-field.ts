// The ways to write one field into a task, from the one closest to the file's style to the one that holds any text.
import type { Layout, Page, Span } from '../read/find-fields.ts';
import { type Item, readItems, writeComment, writeItem } from '../read/items.ts';
import { contentColumn, FIELDS, type Field, joinLabelLine, type LabelLine } from '../read/labels.ts';
import { indent, indentOf, isBlank, type LineEdit } from '../read/lines.ts';
import { wordsEnd } from '../read/read-block.ts';
import { CHECKBOX } from '../read/stray-checkboxes.ts';
import { KINDS, type Value } from '../read/values.ts';
import { isSlip } from '../read/words/nearest-word.ts';
import { splitRemark, wordsOf } from '../read/words/spelling.ts';

export const PLAIN_STYLE: LabelLine = {
  bullet: '- ',
  open: '**',
  name: 'Status',
  close: '**:',
  gap: ' ',
  value: '',
  trail: '',
};

type Present = NonNullable<Value>;

/** The label of a new field, after the model of one that is there. */
function labelLike(model: LabelLine, field: Field): LabelLine {
  const cases = [(name: string) => name.toLowerCase(), (name: string) => name.toUpperCase()];
  const name = cases.find((change) => change(model.name) === model.name)?.(field.label) ?? field.label;
  const open = model.open.replace(/^[^*_`]+/, '');
  return {
    ...model,
    open,
    name,
    close: model.close.includes(open) ? model.close : `${open}:`,
    value: '',
    trail: /^ {2,}$/.test(model.trail) ? model.trail : '',
  };
}

/** `P2 (after the launch)` becomes `P1 (after the launch)`. */
function valueLike(old: string, field: Field, value: string): string {
  if (field.kind !== 'priority' && field.kind !== 'status') return value;
  const typed = splitRemark(old);
  const prefix = field.kind === 'priority' ? (/p(?=\d)/i.exec(typed.value)?.[0] ?? '') : '';
  const wrap = /^(`|\*\*).*\1$/.exec(typed.value)?.[1] ?? '';
  return wrap + prefix + value + wrap + typed.remark;
}

/** From 0 to 1: the share of their pairs of letters that two texts have in common. */
function likeness(a: string, b: string): number {
  const pairs = (text: string): Set<string> =>
    new Set([...wordsOf(text.slice(0, 1000)).matchAll(/(?=(..))/g)].map(([, pair = '']) => pair));
  const [ofA, ofB] = [pairs(a), pairs(b)];
  return (2 * [...ofA].filter((pair) => ofB.has(pair)).length) / (ofA.size + ofB.size || 1);
}

const REWORDED = 0.7;
const NEAREST = 20;
/** In a text this short, one typo changes too many of the pairs. */
const SHORT = 20;

/** Takes out of `gone` the item that this text rewords. One that says something else must not inherit a tick. */
function takeReworded(gone: Item[], text: string): Item | undefined {
  const isTypo = (item: Item): boolean => text.length <= SHORT && isSlip(item.text, text);
  const scores = gone.slice(0, NEAREST).map((item) => Math.max(likeness(item.text, text), isTypo(item) ? REWORDED : 0));
  const best = Math.max(...scores);
  return best >= REWORDED ? gone.splice(scores.indexOf(best), 1)[0] : undefined;
}

/** An item that stays keeps its lines, and one that is reworded its bullet and its tick. */
function itemLines(texts: string[], span: Span | undefined): string[] {
  const old = readItems(span?.typed.below ?? []).filter((item) => item.marker !== '');
  const byText = new Map(old.map((item) => [item.text, item.lines]));
  const wanted = new Set(texts);
  const gone = old.filter(({ text }) => !wanted.has(text));
  return texts.flatMap((text, index) => {
    const kept = byText.get(text);
    if (kept !== undefined) return kept;
    const was = takeReworded(gone, text);
    if (was === undefined) return writeItem(text, old[0]?.marker ?? '- ', index);
    const [first = '', ...rest] = writeItem(text, was.marker, 0);
    return [/\[x\]/i.test(was.marker) ? first.replace('[ ]', '[x]') : first, ...rest];
  });
}

function fieldLines(field: Field, value: Present, label: LabelLine | null, span?: Span, below = false): string[] {
  const texts = [value].flat().map((item) => (typeof item === 'object' ? writeComment(item) : String(item)));
  const listed = Array.isArray(value) && (field.kind !== 'ids' || (span !== undefined && span.typed.inline === ''));
  const lines = listed ? itemLines(texts, span) : texts.join(', ').split('\n');
  if (label === null) return lines;
  const column = contentColumn(label);
  const [first = '', ...rest] = lines;
  // A fence, heading or list is only that at the start of a line.
  if (listed || below || (rest.length > 0 && /^(?:[#>|<]|```|~~~|[-*+] |\d+[.)] )/.test(first))) {
    const margin = listed && span?.typed.below.length ? span.margin : column;
    return [joinLabelLine({ ...label, value: '', trail: label.trail.trimEnd() }), ...indent(lines, margin)];
  }
  const trail = rest.length > 0 ? '' : label.trail;
  return [joinLabelLine({ ...label, value: valueLike(label.value, field, first), trail }), ...indent(rest, column)];
}

/** With blank lines around it, unless it is one more item of a list, so that nothing runs on into it or from it. */
function safeEdit(page: Page, start: number, end: number, lines: string[]): LineEdit {
  const isItem = /^\s*(?:[-*+]|\d+[.)])\s/.test(lines[0] ?? '');
  const before = isBlank(page.lines[start - 1]) || (isItem && page.rows[start - 1]?.depth) ? [] : [''];
  const after = isBlank(page.lines[end]) || (isItem && page.rows[end]?.item) ? [] : [''];
  return { start, end, lines: [...before, ...lines, ...after] };
}

/** After the nearest field that comes earlier in the usual order, and after any notes indented under that one. */
function placeFor(page: Page, layout: Layout, field: Field): { at: number; neighbour: LabelLine } | null {
  const labelled = layout.spans.filter((span) => span.label !== null);
  const earlier = labelled.filter((span) => FIELDS.indexOf(span.field) < FIELDS.indexOf(field));
  const isLong = (span: { field: Field }): boolean => KINDS[span.field.kind].extent !== 'line';
  const anchor =
    (isLong({ field }) ? earlier.at(-1) : earlier.findLast((span) => !isLong(span) && span.end === span.start + 1)) ??
    earlier.at(-1);
  const neighbour = (anchor ?? labelled[0])?.label;
  if (!neighbour) return null;
  if (anchor === undefined) return { at: labelled[0]?.start ?? 1, neighbour };
  const column = contentColumn(neighbour);
  let at = anchor.end;
  while (column > 0 && at < layout.end && indentOf(page.lines[at] ?? '') >= column && !isBlank(page.lines[at])) at++;
  return { at, neighbour };
}

/** Below the heading, or below the steps that a task opens with: straight after a field they would read as stray. */
function firstPlace(page: Page, layout: Layout): number {
  const first = page.lines.findIndex((line, at) => at > 0 && !isBlank(line));
  if (!CHECKBOX.test(page.lines[first] ?? '')) return 1;
  const after = page.rows.findIndex(({ kind, depth }, at) => at >= first && kind !== 'blank' && depth === 0);
  return wordsEnd(page, after < 0 ? layout.end : after);
}

function removals(page: Page, spans: Span[]): LineEdit[] {
  return spans.map(({ start, end }) => {
    const alone = isBlank(page.lines[start - 1]) && isBlank(page.lines[end]);
    return { start: alone ? start - 1 : start, end, lines: [] };
  });
}

/** The label stays, where the notes below it would otherwise join the field above. */
function emptyings(spans: Span[]): LineEdit[] {
  return spans.map(({ start, end, label, field }) => {
    return { start, end, lines: [joinLabelLine({ ...(label ?? labelLike(PLAIN_STYLE, field)), value: 'none' })] };
  });
}

export function* waysToRemove(page: Page, layout: Layout, field: Field): Generator<LineEdit[]> {
  const spans = layout.spans.filter((span) => span.field === field);
  yield removals(page, spans);
  yield spans.map(({ start, end }) => ({ start, end, lines: [''] }));
  yield emptyings(spans);
}

export function* waysToWrite(
  page: Page,
  layout: Layout,
  field: Field,
  value: Present,
  style: LabelLine,
): Generator<LineEdit[]> {
  const spans = layout.spans.filter((span) => span.field === field);
  const [span, ...doubles] = spans;
  const place = placeFor(page, layout, field);
  const model = span?.label ?? place?.neighbour ?? style;
  const label = span?.label ?? labelLike(model, field);
  const safeLabel = labelLike(contentColumn(model) > 0 ? model : PLAIN_STYLE, field);
  const at = place?.at ?? firstPlace(page, layout);
  const [start, end] = span === undefined ? [at, at] : [span.start, span.end];
  // A short value that is given twice stays so, and must agree. Lists and texts add up, so the later ones go.
  const others = doubles.flatMap((double) =>
    KINDS[field.kind].extent === 'line' && double.label !== null
      ? [{ start: double.start, end: double.end, lines: fieldLines(field, value, double.label, double) }]
      : removals(page, [double]),
  );
  // Outside a list item, the lines of a text could be taken for headings and fields by any other reader.
  const hasLines = typeof value === 'string' && value.includes('\n');

  if (span?.label === null) {
    if (!hasLines) yield [{ start: start + 1, end, lines: ['', ...fieldLines(field, value, null, span)] }, ...others];
  } else if (!hasLines || contentColumn(label) > 0) {
    const lines = fieldLines(field, value, label, span);
    // Outside a list, a label directly below a list's last item would be shown as part of that item.
    const touchesList =
      contentColumn(label) === 0 && span === undefined && (lines.length > 1 || page.rows[start - 1]?.depth);
    if (span !== undefined || (place !== null && !touchesList)) yield [{ start, end, lines }, ...others];
    yield [safeEdit(page, start, end, lines), ...others];
  }
  const last = wordsEnd(page, layout.end);
  for (const below of [false, true]) {
    const lines = fieldLines(field, value, safeLabel, undefined, below);
    yield [safeEdit(page, start, end, lines), ...others];
    yield [safeEdit(page, last, last, lines), ...removals(page, spans)];
    yield [safeEdit(page, last, last, lines), ...emptyings(spans)];
  }
}
