// A member vouches for the words that GitHub shows, and markdown has many places for words that it does not. This imports
// remark, so load it only when needed.
import type { Nodes } from 'mdast';
import { blockParser } from './block-parser.ts';
import { withoutInvisible } from './issue-text.ts';
import { isNestedTooDeep } from './queue/read/line-shape.ts';

const TITLE: string = String.raw`(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\((?:\\.|[^()\\])*\))`;
const LABEL: string = String.raw`\[(?:\\.|[^[\]\\])+\]`;
const DEFINITION = new RegExp(String.raw`[\s>]*(${LABEL}):\s*(<[^<>\n]*>|\S+)(?:[\s>]+${TITLE})?[ \t]*(?:\n|$)`, 'gy');
const FOOTNOTE = /^(\[\^[^\]\s]+\]):[\s\S]*/;

/** Of what these find, only a named group stays. */
const COMMENT: string = String.raw`<!--[\s\S]*?(?:-->|$)|<\?[\s\S]*?\?>|<!\[CDATA\[[\s\S]*?\]\]>|<![a-z][^>]*>`;
const ATTRIBUTES: string = String.raw`(?<tag></?[a-z][a-z\d-]*)\s(?:"[^"]*"|'[^']*'|[^<>"'])*(?=>)`;
const LITERAL: string = '(?<literal>\\\\.|(?<ticks>`+)(?!`)(?:[\\s\\S]*?(?<!`)\\k<ticks>(?!`))?)';
const IMAGE: string = String.raw`(?<image>!\[)(?:\\.|[^[\]\\])+(?=\][([])`;
const LINK_TITLE: string = String.raw`(?<link>\]\(\s*[^\s()]+)\s+${TITLE}\s*(?=\))`;
const IN_HTML = new RegExp([COMMENT, ATTRIBUTES].join('|'), 'gi');
/** In one pass, because whichever begins first hides the others. */
const IN_PROSE = new RegExp([LITERAL, COMMENT, ATTRIBUTES, IMAGE, LINK_TITLE].join('|'), 'gi');

function without(hidden: RegExp, source: string): string {
  let shown = '';
  let from = 0;
  for (const { 0: found, index, groups: { literal, tag, image, link } = {} } of source.matchAll(hidden)) {
    shown += source.slice(from, index) + (literal ?? tag ?? link ?? image ?? '');
    from = index + found.length;
  }
  return shown + source.slice(from);
}

function leavesOf(node: Nodes): Nodes[] {
  return 'children' in node && !['paragraph', 'heading'].includes(node.type) ? node.children.flatMap(leavesOf) : [node];
}

function shownOf({ type }: Nodes, source: string, whole: string): string {
  if (type === 'code') return source.replace(/^((?:`{3,}|~{3,})[ \t]*\S*).*/, '$1');
  if (type === 'html') return without(IN_HTML, source);
  const isUsed = (label: string): boolean => whole.replaceAll(`${label}:`, '').includes(label);
  const rest = source
    .replace(FOOTNOTE, (found, label: string) => (isUsed(label) ? found : ''))
    .replace(DEFINITION, (_, label: string, address: string) => (isUsed(label) ? `${label}: ${address}\n` : ''));
  return without(IN_PROSE, rest);
}

/** Without comments, attributes, the titles of links, the descriptions of images, and definitions that nothing uses. */
export function asShown(typed: string): string {
  // Deep nesting would stall remark.
  const flatten = (line: string): string => (isNestedTooDeep(line) ? line.replace(/^[-\s>*+\d.)]+/, '') : line);
  const text = typed
    .replace(/^\uFEFF/, '')
    .split(/\r\n?|\n/)
    .map(flatten)
    .join('\n');
  let shown = '';
  let from = 0;
  for (const leaf of leavesOf(blockParser().parse(text))) {
    const [start = from, end = from] = [leaf.position?.start.offset, leaf.position?.end.offset];
    shown += text.slice(from, start) + shownOf(leaf, text.slice(start, end), text);
    from = end;
  }
  return withoutInvisible(shown + text.slice(from));
}
