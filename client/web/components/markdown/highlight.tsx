import { createLowlight } from "lowlight";
import { createElement, type ReactNode } from "react";
import { loadGrammars } from "./grammars.ts";

type Piece = ReturnType<ReturnType<typeof createLowlight>["highlight"]>["children"][number];

function toElement(piece: Piece): ReactNode {
  if (piece.type !== "element") return piece.type === "text" ? piece.value : null;
  const className = (piece.properties.className as string[] | undefined)?.join(" ");
  return createElement("span", { className }, ...piece.children.map(toElement));
}

export type Highlight = (code: string) => ReactNode;

async function makeHighlight(language: string): Promise<Highlight | undefined> {
  const lowlight = createLowlight(await loadGrammars(language));
  if (!lowlight.registered(language)) return undefined;
  return (code) => createElement("span", null, ...lowlight.highlight(language, code).children.map(toElement));
}

const made = new Map<string, Promise<Highlight | undefined>>();

/** Gives nothing for a language that it does not know. A grammar is compiled once, however many blocks use it. */
export function loadHighlight(language: string): Promise<Highlight | undefined> {
  const highlight = made.get(language) ?? makeHighlight(language);
  made.set(language, highlight);
  return highlight;
}
