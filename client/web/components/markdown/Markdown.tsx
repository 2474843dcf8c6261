import { type ReactNode, useMemo, useState } from "react";
import { EVERYONE } from "../../../../shared/handles.ts";
import { createMarkdown } from "../../../../shared/mentions.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { toElements } from "./elements.tsx";
import { drawsNothing } from "./hidden-text.ts";
import { Verbatim } from "./Verbatim.tsx";

/** A longer text is cut short until it is asked for, so that one message cannot swamp the page. */
const FOLD_AT_CHARS = 8000;

const markdown = createMarkdown();

interface MarkdownProps {
  text: string;
  /** Whom the server found mentioned. Other names stay plain text. */
  mentions?: { handle: string }[];
}

export function Markdown({ text, mentions = [] }: MarkdownProps): ReactNode {
  const me = useClient().actor.handle;
  const [unfolded, setUnfolded] = useState(false);
  const folded = !unfolded && text.length > FOLD_AT_CHARS;
  const shown = folded ? text.slice(0, FOLD_AT_CHARS / 2) : text;
  const handles = mentions.map(({ handle }) => handle).join(" ");

  const elements = useMemo(() => {
    const mentioned = new Set(handles ? [...handles.split(" "), EVERYONE] : []);
    const tokens = markdown.parse(shown, {});
    if (shown.trim() && drawsNothing(tokens)) return <Verbatim text={shown} />;
    return toElements(tokens, (handle) => {
      if (mentioned.has(handle)) return handle === me ? "mention me" : "mention";
    });
  }, [shown, handles, me]);

  return (
    <div className="markdown">
      {elements}
      {folded && (
        <button type="button" className="link small" onClick={() => setUnfolded(true)}>
          Show all {text.length.toLocaleString()} characters
        </button>
      )}
    </div>
  );
}
