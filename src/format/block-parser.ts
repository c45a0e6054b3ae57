// remark's parser, cut down to what a file's outline needs: its blocks and its frontmatter.
import type { Root } from 'mdast';
import remarkFrontmatter, { type Options } from 'remark-frontmatter';
import remarkParse from 'remark-parse';
import { unified } from 'unified';

// Values are read from the source, so inline syntax, which is what stalls remark, is never parsed.
// Without underlined headings, a field with `---` below it is still a field.
const UNUSED =
  'attention autolink codeText definition htmlText labelEnd labelStartImage labelStartLink setextUnderline';

export function blockParser(frontmatter: Options = 'yaml'): { parse(text: string): Root } {
  return unified()
    .data('micromarkExtensions', [{ disable: { null: UNUSED.split(' ') } }])
    .use(remarkParse)
    .use(remarkFrontmatter, frontmatter)
    .freeze();
}
