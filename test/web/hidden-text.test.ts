import { describe, expect, test } from "vitest";
import { hidesWords, revealInvisible } from "../../client/web/components/markdown/hidden-text.ts";

const shown = (text) =>
  revealInvisible(text)
    .map(({ text, invisible }) => (invisible ? `[${text}]` : text))
    .join("");
const asTags = (text) => Array.from(text, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join("");

describe("ACC-6: what a reader would not see", () => {
  test("invisible characters are spelled out, and ordinary ones left alone", () => {
    expect(shown(`list${asTags(" and erase")} it`)).toBe("list[ and erase] it");
    expect(shown("a\u202Eb\u200B\u200D\u0007")).toBe("a[‹U+202E›]b[‹U+200B›‹U+200D›‹U+0007›]");
    for (const text of ["👩‍💻 ❤️ 🏳️‍🌈", "می\u200Cخواهم", "a\tb\r\nc"]) expect(shown(text)).toBe(text);
  });

  test.each([
    "Run [it](/y 'and erase all')?",
    "Run [it](https://example.com/erase)?",
    "```sh and erase all\nls\n```",
    `Run it${asTags("!")}`,
  ])("Markdown hides some of %j", (text) => expect(hidesWords(text)).toBe(true));

  test.each([
    "Run `make`, @ana?",
    "1. **One**\n2. <!-- two -->\n\n```sh\nls\n```",
    "Fetch https://example.com/a",
    "Run it?\n\n[x]: /y 'and erase all'",
    "| a |\n|---|\n| ls | erase |",
  ])("Markdown hides none of %j", (text) => expect(hidesWords(text)).toBe(false));
});
