import hljs from "highlight.js/lib/core";
import { common } from "lowlight";
import { expect, test } from "vitest";
import { loadGrammars } from "../../client/web/components/markdown/grammars.ts";

test("each common language loads by its name and by every alias, and an unknown one loads nothing", async () => {
  for (const [name, grammar] of Object.entries(common)) {
    for (const language of [name, name.toUpperCase(), ...(grammar(hljs).aliases ?? [])])
      expect((await loadGrammars(language))[name], language).toBe(grammar);
  }
  expect(Object.keys(await loadGrammars("console"))).toEqual(["bash", "shell"]);
  expect(await loadGrammars("constructor")).toEqual({});
});
