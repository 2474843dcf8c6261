import type { LanguageFn } from "lowlight";

/** Lowlight's common languages, each under its name and then its aliases. Together they would be a fifth of the first load. */
const GRAMMARS: Record<string, () => Promise<{ default: LanguageFn }>> = {
  "arduino ino": () => import("highlight.js/lib/languages/arduino"),
  "bash sh zsh": () => import("highlight.js/lib/languages/bash"),
  "c h": () => import("highlight.js/lib/languages/c"),
  "cpp cc c++ h++ hpp hh hxx cxx": () => import("highlight.js/lib/languages/cpp"),
  "csharp cs c#": () => import("highlight.js/lib/languages/csharp"),
  css: () => import("highlight.js/lib/languages/css"),
  "diff patch": () => import("highlight.js/lib/languages/diff"),
  "go golang": () => import("highlight.js/lib/languages/go"),
  "graphql gql": () => import("highlight.js/lib/languages/graphql"),
  "ini toml": () => import("highlight.js/lib/languages/ini"),
  "java jsp": () => import("highlight.js/lib/languages/java"),
  "javascript js jsx mjs cjs": () => import("highlight.js/lib/languages/javascript"),
  "json jsonc json5": () => import("highlight.js/lib/languages/json"),
  "kotlin kt kts": () => import("highlight.js/lib/languages/kotlin"),
  less: () => import("highlight.js/lib/languages/less"),
  "lua pluto": () => import("highlight.js/lib/languages/lua"),
  "makefile mk mak make": () => import("highlight.js/lib/languages/makefile"),
  "markdown md mkdown mkd": () => import("highlight.js/lib/languages/markdown"),
  "objectivec mm objc obj-c obj-c++ objective-c++": () => import("highlight.js/lib/languages/objectivec"),
  "perl pl pm": () => import("highlight.js/lib/languages/perl"),
  php: () => import("highlight.js/lib/languages/php"),
  "php-template": () => import("highlight.js/lib/languages/php-template"),
  "plaintext text txt": () => import("highlight.js/lib/languages/plaintext"),
  "python py gyp ipython": () => import("highlight.js/lib/languages/python"),
  "python-repl pycon": () => import("highlight.js/lib/languages/python-repl"),
  r: () => import("highlight.js/lib/languages/r"),
  "ruby rb gemspec podspec thor irb": () => import("highlight.js/lib/languages/ruby"),
  "rust rs": () => import("highlight.js/lib/languages/rust"),
  scss: () => import("highlight.js/lib/languages/scss"),
  "shell console shellsession": () => import("highlight.js/lib/languages/shell"),
  sql: () => import("highlight.js/lib/languages/sql"),
  swift: () => import("highlight.js/lib/languages/swift"),
  "typescript ts tsx mts cts": () => import("highlight.js/lib/languages/typescript"),
  "vbnet vb": () => import("highlight.js/lib/languages/vbnet"),
  wasm: () => import("highlight.js/lib/languages/wasm"),
  "xml html xhtml rss atom xjb xsd xsl plist wsf svg": () => import("highlight.js/lib/languages/xml"),
  "yaml yml": () => import("highlight.js/lib/languages/yaml"),
};

/** The languages that turn up inside another, as JSX does. */
const EMBEDDED: Record<string, string[]> = {
  javascript: ["xml"],
  markdown: ["xml"],
  "php-template": ["xml", "php"],
  "python-repl": ["python"],
  shell: ["bash"],
  typescript: ["xml"],
  xml: ["css", "javascript"],
};

/** The grammars that a language needs, by name. An unknown language needs none. */
export async function loadGrammars(language: string): Promise<Record<string, LanguageFn>> {
  const all = Object.entries(GRAMMARS).map(([names, load]) => ({ names: names.split(" "), load }));
  const [name = ""] = all.find(({ names }) => names.includes(language.toLowerCase()))?.names ?? [];
  const needed = all.filter(({ names: [other = ""] }) => other === name || EMBEDDED[name]?.includes(other));
  return Object.fromEntries(
    await Promise.all(needed.map(async ({ names, load }) => [names[0], (await load()).default])),
  );
}
