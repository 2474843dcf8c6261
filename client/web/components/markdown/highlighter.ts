import { useEffect, useState } from "react";
import { whenOnline } from "../../store/online.ts";
import type { Highlight } from "./highlight.tsx";

/** The grammars are large, so each loads only once it is wanted. Until then, as while offline, code stays plain. */
export function useHighlight(language: string): Highlight | undefined {
  const [loaded, setLoaded] = useState(new Map<string, Highlight | undefined>());
  useEffect(() => {
    if (language)
      whenOnline()
        .then(() => import("./highlight.tsx"))
        .then(({ loadHighlight }) => loadHighlight(language))
        .then(
          (highlight) => setLoaded((all) => new Map(all).set(language, highlight)),
          () => {},
        );
  }, [language]);
  return loaded.get(language);
}

/** The language that a file's name suggests, or "". */
export function languageOf(fileName: string): string {
  return /\.(\w+)$/.exec(fileName)?.[1]?.toLowerCase() ?? "";
}
