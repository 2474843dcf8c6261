import createMarkdownIt, {
  type MarkdownIt,
  type StateBlock,
  type StateCore,
  type StateInline,
  type Token,
} from "markdown-it";
import { type BlockRule, builtInRule, keepExtraCells, lineAt, showDefinition } from "./markdown-blocks.ts";
import { scanMentions } from "./mention-scan.ts";

/** markdown-it drops whatever lies deeper than its own limit, so blocks stop nesting a little short of it. */
const MAX_NESTING = 24;
const MAX_BLOCK_NESTING = MAX_NESTING - 4;

/** "[urgent]: @ana" is a link definition to CommonMark, and would make a link of every other "[urgent]". */
const LABELLED_PROSE = /^\[[^\]]*\]:(?![ \t]*<?(?:[a-z][a-z\d+.-]*:\S|www\.|\.{0,2}\/|#))/i;

const UNDERSCORE_IN_NAME = /_(?<=[@＠][a-z\d][\w-]{1,31})(?=[_-]{0,30}[a-z\d])/iy;

/**
 * Markdown as people write it in a chat, safe to put in a page. Each mention becomes a `mention` token, with the
 * lower-case handle in `meta.handle` and the text as written in `content`; it renders as `<span class="mention">`.
 */
export function createMarkdown(): MarkdownIt {
  const markdown = createMarkdownIt({ html: false, linkify: true, breaks: true, maxNesting: MAX_NESTING });
  // An indent is far more often an accident of pasting than a wish for a code block.
  markdown.disable("code");
  markdown.core.ruler.before("normalize", "byte_order_mark", dropByteOrderMark);
  markdown.core.ruler.after("normalize", "shared_indent", dropSharedIndent);
  markdown.block.ruler.at("table", keepExtraCells(builtInRule("table")), { alt: ["paragraph", "reference"] });
  markdown.block.ruler.at("reference", showDefinition(builtInRule("reference")));
  markdown.block.ruler.before("table", "prose", keepAsProse(builtInRule("paragraph")));
  markdown.block.ruler.before("paragraph", "quote_end", endQuote, { alt: ["blockquote"] });
  markdown.inline.ruler.before("emphasis", "name_underscore", keepUnderscoreInName);
  // Before text_join, which forgets which characters were escaped.
  markdown.core.ruler.before("text_join", "mention", markMentions);
  markdown.renderer.rules.mention = (tokens, index) =>
    `<span class="mention">${markdown.utils.escapeHtml(tokens[index]?.content ?? "")}</span>`;
  return markdown;
}

function dropByteOrderMark(state: StateCore): void {
  state.src = state.src.replace(/^\uFEFF/, "");
}

/** A message pasted with an indent keeps its quotes, fences and lists. */
function dropSharedIndent(state: StateCore): void {
  const lines = state.src.split("\n");
  const indents = lines.map((line) => line.search(/[^ \t]/)).filter((indent) => indent >= 0);
  const shared = indents.reduce((least, indent) => Math.min(least, indent), state.src.length);
  if (shared > 0) state.src = lines.map((line) => line.slice(shared)).join("\n");
}

function keepAsProse(paragraph: BlockRule): BlockRule {
  return (state, startLine, endLine, silent) => {
    const isProse = state.level >= MAX_BLOCK_NESTING || LABELLED_PROSE.test(lineAt(state, startLine));
    return isProse && paragraph(state, startLine, endLine, silent);
  };
}

/** A line without ">" is the writer's own again, where CommonMark would let the quote run on. */
function endQuote(state: StateBlock, _startLine: number, _endLine: number, silent: boolean): boolean {
  return silent && state.parentType === "blockquote";
}

/** Beside a hyphen, as in @a-_b_-c, an underscore would otherwise begin an emphasis. */
function keepUnderscoreInName(state: StateInline, silent: boolean): boolean {
  UNDERSCORE_IN_NAME.lastIndex = state.pos;
  if (!UNDERSCORE_IN_NAME.test(state.src)) return false;
  if (!silent) state.pending += "_";
  state.pos += 1;
  return true;
}

function markMentions(state: StateCore): void {
  let quoteDepth = 0;
  for (const block of state.tokens) {
    if (block.tag === "blockquote") quoteDepth += block.nesting;
    if (quoteDepth === 0 && block.children && /[@＠]/.test(block.content)) {
      block.children = markInline(state, block.children);
    }
  }
}

function markInline(state: StateCore, tokens: Token[]): Token[] {
  const marked: Token[] = [];
  let prose: Token[] = [];
  let linkDepth = 0;
  for (const token of tokens) {
    if (linkDepth === 0 && (token.type === "text" || token.type === "text_special")) {
      prose.push(token);
      continue;
    }
    appendProse(state, prose, marked);
    prose = [];
    if (token.tag === "a") linkDepth += token.nesting;
    marked.push(token);
  }
  appendProse(state, prose, marked);
  return marked;
}

/** Reads neighbouring text, escapes and entities as the one stretch that a reader sees: `@code\_bot` is one name. */
function appendProse(state: StateCore, prose: Token[], marked: Token[]): void {
  const [first] = prose;
  if (!first) return;
  const append = (type: string, content: string, meta: Token["meta"] = null): void => {
    if (content) marked.push(Object.assign(new state.Token(type, "", 0), { content, meta, level: first.level }));
  };

  // The link made of https://user@host stops short of the @, so a letter stands in for the address before it.
  let text = marked.at(-1)?.markup === "linkify" ? "x" : "";
  let done = text.length;
  const escaped = new Set<number>();
  for (const token of prose) {
    text += token.content;
    if (token.type === "text_special") escaped.add(text.length - 1);
  }
  for (const { handle, start, end } of scanMentions(text)) {
    if (escaped.has(start)) continue;
    append("text", text.slice(done, start));
    append("mention", text.slice(start, end), { handle });
    done = end;
  }
  append("text", text.slice(done));
}
