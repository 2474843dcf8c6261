import type { SearchResult } from "minisearch";
import type { Passage } from "./passages.ts";

const HOW_TO =
  /\b(?:how (?:to|do|does one|can|could|should|would)|where (?:do|can|is|are)|(?:want|need|like) to|can i)\b/i;
const TERMINAL = /\b(?:cli|command|terminal|shell)\b/i;
const PROGRAM = /\b(?:api|sdk|http|curl|mcp|python|typescript|javascript|code|script|program)/i;
const WEB_PAGES = ["docs/web.md", "docs/managing.md"];

/** Whoever asks how to do something is most likely in the web room, unless they say otherwise. */
function wantedBy(question: string): ((passage: Passage) => boolean) | undefined {
  if (TERMINAL.test(question)) return ({ file }) => file === "docs/cli.md";
  if (!HOW_TO.test(question) || PROGRAM.test(question)) return undefined;
  return ({ file, heading }) => WEB_PAGES.includes(file) || /\bweb room\b/i.test(heading);
}

function headingTermsOf({ match }: SearchResult): string[] {
  return Object.keys(match).filter((term) => match[term]?.includes("heading"));
}

/**
 * Puts first the steps for the place where the asker works, if they are for the same job as the best match: their
 * heading has every word of the question that the best one's has.
 */
export function preferSteps(question: string, results: SearchResult[], passages: Passage[]): SearchResult[] {
  const isWanted = wantedBy(question);
  const job = results[0] ? headingTermsOf(results[0]) : [];
  if (!isWanted || job.length === 0) return results;
  const steps = results.find(
    (result) => isWanted(passages[result.id] as Passage) && job.every((term) => headingTermsOf(result).includes(term)),
  );
  return steps ? [steps, ...results.filter((result) => result !== steps)] : results;
}
