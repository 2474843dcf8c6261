import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isHandle } from "../../shared/handles.ts";
import { MAX_TEXT_BYTES } from "../../shared/limits.ts";
import { createMarkdown, findMentions } from "../../shared/mentions.ts";
import { plainText } from "../../shared/plain-text.ts";

const examples = JSON.parse(readFileSync(new URL("../fixtures/mentions.json", import.meta.url), "utf8"));
const markdown = createMarkdown();

const inlineTokens = (text) => markdown.parse(text, {}).flatMap((block) => block.children ?? []);
const highlighted = (text) => inlineTokens(text).filter((token) => token.type === "mention");

describe("MEN-1: the examples", () => {
  test.each(examples.cases)("$text", ({ text, wakes, unresolved = [] }) => {
    const named = findMentions(text).flatMap((handle) => (handle === "all" ? examples.agents : [handle]));
    expect(named).toEqual([...wakes, ...unresolved]);
  });
});

const NAMES_ANA = {
  punctuation: ["cc:@ana", '"@ana"', "@ana...so", "@ana—now", "@ana’s", "[@ana]", "@ana_", "_@ana", "@ana/ go"],
  emphasis: ["__@ana__", "*@ana*", "***@ana***", "~~@ana~~", "_ask @ana_", "**Owner:**@ana"],
  "scripts without spaces": ["@anaさん", "サーバー@ana", "@ana님", "ที่@anaครับ", "@ana。好", "@ana.好", "@ana-检查"],
  emoji: ["❤️@ana", "1️⃣@ana", "@ana❤️", "👍🏽@ana"],
  "text after an address": [
    "https://example.test @ana",
    "https://example.test/a，@ana",
    "bo@x.example, @ana",
    "w/@ana",
  ],
  "text after code": ["`@bo` @ana", "a ` b @ana", "~~~\n@bo\n~~~\n@ana", "- ```\n  @bo\n  ```\n- @ana", "\\`@ana\\`"],
  "text after a quote": [
    "> > @bo\n> @bo\n@ana",
    "- > @bo\n  @ana",
    "> ```\n@ana",
    "> - @bo\n@ana",
    "\\> @ana",
    "a > @ana",
  ],
  blocks: ["# @ana", "@ana\n===", "1. @ana", "- [ ] @ana", "\t@ana", "a\n\n        @ana", "a|b\n-|-\n`@bo`|@ana"],
  "what only looks like HTML": ["<b>@ana</b>", "<@ana>", "<!-- @ana -->", "<div>\n@ana\n</div>"],
  "what only looks like a link": ["[urgent]: @ana", "[@ana]: done", "[@ana][none]", "[@ana](javascript:alert(1))"],
  "escapes of other things": ["\\\\@ana", "&nbsp;@ana", "@ana&amp;co", "@ana\\!"],
  "line ends and marks": ["\uFEFF@ana", "> @bo\r@ana", "```\r\n@bo\r\n```\r\n@ana", "\u200F@ana\u200F", "a\u00A0@ana"],
  "deep nesting": [`${"- ".repeat(200)}@ana *`, `${">".repeat(200)} @bo\n@ana`, `${"[".repeat(200)}@ana`],
};

const NAMES_NOBODY = {
  "e-mail": ["bo@ana", "bo_@ana", "é@ana", "e\u0301@ana", "иван@ana", "bo+@ana.example", "<bo@ana.example>", "bo＠ana"],
  addresses: [
    "https://user@ana",
    "https://example.test?to=@ana",
    "example.test/?to=@ana",
    "WWW.example.test?to=@ana",
    "redis://:@ana",
    "<https://example.test/@ana>",
  ],
  "packages and paths": ["@ana/*", "@ana/.github", "lib@2", "node_modules/@ana", "GET /@ana", "@ana/tools@1.2"],
  code: ["``a ` @ana``", "`a\n@ana`", "~~~\n@ana", "````\n```\n@ana\n````", "1. a\n   ```\n   @ana\n\n   @bo\n   ```"],
  quotes: [
    ">@ana",
    ">> @ana",
    "- > @ana",
    "> - @ana",
    "a\n> @ana",
    "   > @ana",
    "\uFEFF> @ana",
    "> |a|\n> |-|\n> |@ana|",
  ],
  links: ["[**@ana**](/a)", '[a](/a "@ana")', "[a](@ana)", "![@ana](/a.png)", "[@ana][1]\n\n[1]: https://example.test"],
  escapes: ["&#64;ana", "&commat;ana", "\\＠ana", "@\u200Bana", "\\@@ana"],
  "other words": ["@ana\u0301", "@ana&iuml;s", "@ana\u00ADstasia", "@anaб", "@\u212Aim", "@ana-é", "@_ana", "@-", "@"],
  "over-long names": [`@${"a".repeat(33)}`, `@${"a".repeat(32)}-b`, `@${"a".repeat(500)}`],
};

describe("MEN-1: the rule", () => {
  test.each(Object.entries(NAMES_ANA))("a name counts beside or within %s", (_kind, texts) => {
    for (const text of texts) expect.soft(findMentions(text), text).toEqual(["ana"]);
  });

  test.each(Object.entries(NAMES_NOBODY))("nobody is named by %s", (_kind, texts) => {
    for (const text of texts) expect.soft(findMentions(text), text).toEqual([]);
  });

  test("names come once each, in order of first appearance", () => {
    expect(findMentions("@Bo, @ALL and **@ana**/@cy /@di, then @bo")).toEqual(["bo", "all", "ana", "cy", "di"]);
  });

  test("an escaped underscore is part of the name", () => {
    expect(findMentions("@code\\_bot")).toEqual(["code_bot"]);
  });
});

describe("rendering", () => {
  test("a mention keeps its spelling, and the text around it stays text", () => {
    expect(highlighted("＠Ana- hi")).toMatchObject([{ content: "＠Ana", meta: { handle: "ana" } }]);
    expect(markdown.render("<img src=x> @Ana\nnext")).toBe(
      '<p>&lt;img src=x&gt; <span class="mention">@Ana</span><br>\nnext</p>\n',
    );
  });

  test("a link definition makes its links, and stays on the page as it was written", () => {
    const link = (text) => `<a href="https://example.com/spec">${text}</a>`;
    const definition = `<p>[1]: ${link("https://example.com/spec")}</p>\n`;
    expect(markdown.render("[1]: https://example.com/spec")).toBe(definition);
    expect(markdown.render("See [1]\n\n[1]: https://example.com/spec")).toBe(`<p>See ${link("1")}</p>\n${definition}`);
    expect(plainText("> [a]: /b\n> 'for c'")).toBe("[a]: /b 'for c'");
  });

  test("a row keeps the cells that its table has no column for, and a preview is never blank", () => {
    expect(plainText("| a | b |\n|-|-|\n| 1 | 2 \\| 3 | 4 |\n| 5 | 6 |")).toBe("a b 1 2 | 3 | 4 5 6");
    expect(["#", "42.", "[](https://example.com)"].map(plainText)).toEqual(["#", "42.", "[](https://example.com)"]);
  });

  test("a quote ends where the parser says that it does", () => {
    expect(markdown.render("> a\nb")).toBe("<blockquote>\n<p>a</p>\n</blockquote>\n<p>b</p>\n");
  });
});

describe("MEN-1: properties", () => {
  const holds = (...args) => fc.assert(fc.property(...args), { seed: 4180, numRuns: 2000 });
  const textOf = (pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 16 }).map((parts) => parts.join(""));
  const PLAIN = [
    ...[" @ana", " @Bo", " ＠cy", "\n@all", " @", "a", "a_b", "7", "é", "\u0301", "好", "www.", ".com", "w", "\uFEFF"],
    ...[" ", "    ", "\t", "\n", "\n\n", "\r", "\r\n", "\u00A0", "- ", "1. ", "# ", "---", "===", ..."./-:,()!?]#+='"],
  ];
  const MARKUP = [..."@_*`~[<>&|\\\0", "@ana", "```", "](/a)", "]: ", "https://", "//", "mailto:", "&#64;", "|-|"];
  const anyText = textOf([...PLAIN, ...MARKUP]);
  const oneMarkup = fc.tuple(textOf(PLAIN), fc.constantFrom(...MARKUP), textOf(PLAIN)).map((parts) => parts.join(""));
  const handle = fc.stringMatching(/^[a-z0-9_-]{1,32}$/).filter(isHandle);

  test.each([
    ["plain text", textOf(PLAIN)],
    ["nearly plain text", oneMarkup],
    ["Markdown", anyText],
  ])("the fast paths find exactly what a client highlights, in %s", (_kind, texts) => {
    holds(texts, (text) => {
      expect(findMentions(text)).toEqual([...new Set(highlighted(text).map((token) => token.meta.handle))]);
    });
  });

  test("marking mentions neither adds nor loses a character", () => {
    const unmarked = createMarkdown().disable("mention");
    holds(anyText, (text) => {
      expect(markdown.render(text).replace(/<span class="mention">|<\/span>/g, "")).toBe(unmarked.render(text));
    });
  });

  test("every handle can be mentioned, in any letter case, whatever paragraphs follow", () => {
    holds(handle, anyText, (name, rest) => {
      expect(findMentions(`Over to @${name.toUpperCase()}.\n\n${rest}`)[0]).toBe(name);
    });
  });

  test("nothing quoted or fenced names anyone, and the line after it does", () => {
    holds(anyText, (text) => {
      const lines = text.split(/\r\n?|\n/);
      const fence = "`".repeat(60);
      expect(findMentions(`${lines.map((line) => `> ${line}`).join("\n")}\n@zed`)).toEqual(["zed"]);
      expect(findMentions(`${fence}\n${text}\n${fence}\n@zed`)).toEqual(["zed"]);
    });
  });

  test("a message pasted with an indent names whom it named without", () => {
    holds(anyText, fc.constantFrom("  ", "    ", "\t"), (text, indent) => {
      const clean = text.replace(/[\r\uFEFF]/g, "");
      expect(findMentions(clean.replace(/^/gm, indent))).toEqual(findMentions(clean));
    });
  });

  test("a byte order mark and the kind of line end change nothing", () => {
    holds(anyText, fc.constantFrom("\r\n", "\r"), (text, lineEnd) => {
      const clean = text.replace(/[\r\uFEFF]/g, "");
      expect(findMentions(`\uFEFF${clean.replaceAll("\n", lineEnd)}`)).toEqual(findMentions(clean));
    });
  });

  test.each(["@a ", "@", "_", "[", "![", "> ", "- ", "*a ", "`a``", "/@a", "a.bc", "[a](", "http://", "\u0301"])(
    "a mention is still found after the longest text made of %j",
    (piece) => {
      const filler = piece.repeat(MAX_TEXT_BYTES / Buffer.byteLength(piece) - 8);
      expect(findMentions(`${filler}\n\n*@zed*`).at(-1)).toBe("zed");
    },
  );
});
