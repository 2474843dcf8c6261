import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import MiniSearch from "minisearch";
import { stemmer } from "stemmer";
import { type Passage, splitPage } from "./passages.ts";
import { preferSteps } from "./prefer.ts";

const COMMON_WORDS = new Set(
  `a about am an and any are as at be but by can could did do does for from get has have hello hey hi how i if in is it
  its me my of on or our please roomcall s should so t tell thanks that the their them there these they this to us want was we
  what when where which who why will with would you your`.split(/\s+/),
);

/** Searching runs on the server's thread, so a pasted log must not cost more than a question. */
const QUESTION_CHARS = 500;
/** A passage that scores less than this share of the best one is noise beside it. */
const LEAST_SHARE = 0.5;
/** The generated reference names everything, and explains little. */
const REFERENCE = { file: "docs/operations.md", weight: 0.5 };

/** README.md and docs/*.md, searchable by keyword. */
export class Manual {
  readonly pages: { file: string; title: string }[];
  /** How the README begins. */
  readonly opening: Passage | undefined;
  readonly #passages: Passage[];
  readonly #index = new MiniSearch<Passage & { id: number }>({
    fields: ["title", "heading", "text"],
    tokenize: (text) => text.split(/[^\p{L}\p{N}]+/u),
    processTerm: (word) => (word === "" || COMMON_WORDS.has(word.toLowerCase()) ? null : stemmer(word)),
  });

  static async read(folder: string): Promise<Manual> {
    const docs = existsSync(join(folder, "docs")) ? await readdir(join(folder, "docs")) : [];
    const files = ["README.md", ...docs.sort().map((name) => `docs/${name}`)].filter(
      (file) => /\.md$/i.test(file) && existsSync(join(folder, file)),
    );
    const pages = await Promise.all(
      files.map(async (file) => splitPage(file, await readFile(join(folder, file), "utf8"))),
    );
    return new Manual(pages.flat());
  }

  constructor(passages: Passage[]) {
    this.#passages = passages;
    this.opening = passages[0];
    this.pages = [...new Map(passages.map(({ file, title }) => [file, { file, title }])).values()];
    this.#index.addAll(passages.map((passage, id) => ({ ...passage, id })));
  }

  /** The best passages for a question, best first. */
  search(question: string, most: number): Passage[] {
    const words = question.trim().slice(0, QUESTION_CHARS);
    const results = this.#index.search(words, {
      boost: { heading: 2.5 },
      fuzzy: (term) => term.length > 5 && 1,
      boostDocument: (id) => (this.#passages[id]?.file === REFERENCE.file ? REFERENCE.weight : 1),
    });
    const relevant = results.filter(({ score }) => score >= (results[0]?.score ?? 0) * LEAST_SHARE);
    return preferSteps(words, relevant, this.#passages)
      .slice(0, most)
      .flatMap(({ id }) => this.#passages[id] ?? []);
  }
}
