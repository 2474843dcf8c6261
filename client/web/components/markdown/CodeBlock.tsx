import { type ReactNode, useMemo } from "react";
import { CopyButton } from "../../ui/CopyButton.tsx";
import { useHighlight } from "./highlighter.ts";

/** Highlighting more than this would stall the page. */
const MAX_HIGHLIGHTED_CHARS = 20_000;

interface CodeBlockProps {
  code: string;
  language?: string;
  /** Shown above the code; by default the language. */
  title?: string;
}

export function CodeBlock({ code, language = "", title = language }: CodeBlockProps): ReactNode {
  const highlight = useHighlight(code.length <= MAX_HIGHLIGHTED_CHARS ? language : "");
  const shown = useMemo(() => highlight?.(code) ?? code, [highlight, code]);

  return (
    <div className="code-block">
      <div className="row">
        <span className={title === language ? "hint grow truncate" : "hint grow"}>{title}</span>
        <CopyButton text={code} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <pre tabIndex={0}>
        <code>{shown}</code>
      </pre>
    </div>
  );
}
