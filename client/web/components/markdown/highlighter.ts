import { useEffect, useState } from "react";
import { whenOnline } from "../../store/online.ts";

type Highlighter = typeof import("./highlight.tsx");

/** The grammars are large, so they load only once they are wanted. Until then, as while offline, code stays plain. */
export function useHighlighter(wanted: boolean): Highlighter | undefined {
  const [highlighter, setHighlighter] = useState<Highlighter>();
  useEffect(() => {
    if (wanted)
      whenOnline()
        .then(() => import("./highlight.tsx"))
        .then(setHighlighter, () => {});
  }, [wanted]);
  return wanted ? highlighter : undefined;
}

/** The language that a file's name suggests, or "". */
export function languageOf(fileName: string): string {
  return /\.(\w+)$/.exec(fileName)?.[1]?.toLowerCase() ?? "";
}
