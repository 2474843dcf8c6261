import "./memories.css";
import { type ReactNode, useState } from "react";
import type { MemoryKind } from "../../../sdk/index.ts";
import type { TextBinding } from "../../ui/editing.ts";
import { Select, TextArea, TextField } from "../../ui/fields.tsx";
import type { Content } from "./content.ts";

const KINDS: Record<MemoryKind, string> = {
  fact: "Fact",
  preference: "Preference",
  decision: "Decision",
  procedure: "Procedure",
  episode: "Episode",
};

const KEEP_DAYS = { "1d": "A day", "7d": "A week", "30d": "30 days", "365d": "A year" };

interface ContentFieldsProps {
  bind(name: keyof Content): TextBinding;
  /** It has an expiry now, which can be left as it is. */
  expires?: boolean;
  /** This person may not set its expiry. */
  keepsExpiry?: boolean;
  children?: ReactNode;
  more?: ReactNode;
}

export function ContentFields({ bind, expires, keepsExpiry, children, more }: ContentFieldsProps): ReactNode {
  const [hasValue] = useState(bind("value").value !== "");
  const keep: Record<string, string> = expires
    ? { same: "As it is", never: "No limit of its own" }
    : { same: "No limit of its own" };
  return (
    <>
      <TextArea label="What to remember" rows={4} {...bind("text")} />
      <div className="field-pair">
        {children}
        <Select label="Kind" options={KINDS} {...bind("kind")} />
      </div>
      <details className="memory-more" open={hasValue}>
        <summary className="small muted">Tags, subject, expiry and value</summary>
        <div className="stack">
          <div className="field-pair">
            <TextField label="Tags" placeholder="release, billing" {...bind("tags")} />
            <TextField label="About" {...bind("subject")} />
          </div>
          {!keepsExpiry && <Select label="Keep it for" options={{ ...keep, ...KEEP_DAYS }} {...bind("keep")} />}
          {more}
          <TextArea label="Value" hint="JSON, for programs." spellCheck={false} {...bind("value")} />
        </div>
      </details>
    </>
  );
}
