import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { ROOT } from "../support/paths.ts";

export interface Sample {
  /** Its page and section, as a link would name them. */
  place: string;
  language: string;
  code: string;
}

/** As GitHub makes them. */
function anchorOf(heading: string) {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");
}

function readPage(file: string) {
  const text = readFileSync(join(ROOT, file), "utf8");
  const page = { file, anchors: [] as string[], links: [] as string[], spans: [] as string[], samples: [] as Sample[] };
  const tokens = new MarkdownIt({ html: true }).parse(text, {});
  for (const [at, token] of tokens.entries()) {
    if (token.type === "heading_open") page.anchors.push(anchorOf(tokens[at + 1].content));
    if (token.type === "fence" || token.type === "code_block")
      page.samples.push({ place: `${file}#${page.anchors.at(-1)}`, language: token.info, code: token.content });
    for (const part of [token, ...(token.children ?? [])]) {
      if (part.type === "link_open" || part.type === "image")
        page.links.push(String(part.attrGet("href") ?? part.attrGet("src")));
      if (part.type === "code_inline") page.spans.push(part.content);
      if (part.type.startsWith("html_"))
        page.links.push(...Array.from(part.content.matchAll(/(?:src|srcset|href)="([^"]+)"/g), ([, link]) => link));
    }
  }
  return page;
}

const topics = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));

/** Its samples build on each other, so tutorial.test.ts runs them as one story. */
export const TUTORIAL = "docs/tutorial.md";
export const PAGES = ["README.md", "CONTRIBUTING.md", ...topics.map((name) => `docs/${name}`)].map(readPage);
export const SAMPLES = PAGES.flatMap((page) => page.samples);

export function samplesIn(...languages: string[]) {
  return SAMPLES.filter(({ language }) => languages.includes(language));
}
