import { createMarkdown } from "./mentions.ts";

const EXCERPT_CHARS = 400;

const markdown = createMarkdown();

/** A text on one line, without its Markdown, unless that would leave nothing. */
export function plainText(text: string): string {
  const words = markdown
    .parse(text, {})
    .map(
      ({ children, content }) =>
        children?.map((token) => (token.type.endsWith("break") ? " " : token.content)).join("") ?? content,
    )
    .join(" ");
  return (words.trim() || text.trim()).replace(/\s+/g, " ");
}

/** The start of a text, for quotes and previews. */
export function excerpt(text: string): string {
  return plainText(text.slice(0, EXCERPT_CHARS));
}
