// Users' markdown as a tree that a page can show without ever parsing HTML.
import type { Nodes } from 'mdast';
import { remark } from 'remark';

type Tag = 'p' | 'h4' | 'em' | 'strong' | 'code' | 'pre' | 'blockquote' | 'ul' | 'ol' | 'li' | 'hr' | 'br' | 'a';

export type Markup = string | { tag: Tag; children: Markup[]; href?: string; start?: number };

const TAGS: Partial<Record<Nodes['type'], Tag>> = {
  paragraph: 'p',
  heading: 'h4',
  emphasis: 'em',
  strong: 'strong',
  inlineCode: 'code',
  code: 'pre',
  blockquote: 'blockquote',
  listItem: 'li',
  thematicBreak: 'hr',
  break: 'br',
};

const DEEPEST: number = 30;
const LONGEST: number = 100_000;

/** The parser's time grows with the square of each of these, so a text with more of one is shown as typed. */
const COSTLY: [mark: RegExp, most: number][] = [
  [/[*_[\]>]|^ {0,40}(?:[-+]|\d+[.)])[ \t]/gm, 1500],
  [/<[!?]/g, 10],
  [/^(?:[ \t]{0,40}(?:>|(?:[-+*]|\d{1,9}[.)])[ \t])){12}/gm, 0],
];

function convert(node: Nodes, source: string, depth: number): Markup[] {
  const typed = (): string => source.slice(node.position?.start.offset, node.position?.end.offset);
  if (depth > DEEPEST) return [typed()];
  const inner = 'children' in node ? node.children.flatMap((child) => convert(child, source, depth + 1)) : [];
  const children = 'value' in node ? [node.value] : inner;
  switch (node.type) {
    case 'root':
      return children;
    case 'text':
      // Whoever typed a single line break meant one.
      return node.value
        .split(/\r?\n/)
        .flatMap((line, at): Markup[] => (at === 0 ? [line] : [{ tag: 'br', children: [] }, line]));
    case 'list':
      return [node.ordered ? { tag: 'ol', start: node.start ?? 1, children } : { tag: 'ul', children }];
    case 'link':
    case 'image': {
      // An image is only linked to: loading it would tell its host who is reading.
      const label = node.type === 'image' ? [node.alt || node.url] : children;
      return /^(https?:\/\/|mailto:)/i.test(node.url) ? [{ tag: 'a', href: node.url, children: label }] : [typed()];
    }
    default: {
      const tag = TAGS[node.type];
      return tag ? [{ tag, children }] : [typed()];
    }
  }
}

export function renderMarkdown(text: string): Markup[] {
  const source = text.replace(/^\uFEFF/, '');
  if (source.length > LONGEST || COSTLY.some(([mark, most]) => (source.match(mark)?.length ?? 0) > most))
    return [{ tag: 'pre', children: [source] }];
  return convert(remark().parse(source), source, 0);
}
