import { type ReactNode, useState } from "react";
import type { Output } from "../../../sdk/index.ts";
import { QuotedLine } from "../../components/messages/Quote.tsx";
import { useRoom } from "../../state/room/room-context.ts";
import { useQuery } from "../../state/workspace/queries.ts";
import { plural } from "../../ui/plural.ts";
import { Loaded } from "../../ui/states.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { MemoryBadges, MemoryBody } from "./MemoryBody.tsx";

interface AttemptName {
  deliveryId: string;
  attempt: number;
}

/** Which messages and Memories an attempt's turn carried. It is read only when it is opened. */
export function GivenContext(name: AttemptName): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details className="memory-more" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="small muted">What it was given</summary>
      {open && <Given {...name} />}
    </details>
  );
}

function Given(name: AttemptName): ReactNode {
  const query = useQuery("context.get", name);
  return <Loaded query={query}>{(given) => <Parts {...given} />}</Loaded>;
}

function Parts({ memories, messages, trace, hidden, omitted }: Output<"context.get">): ReactNode {
  const room = useRoom();
  const leftOut = [
    omitted.memories > 0 && `${omitted.memories} of the Memories`,
    omitted.messages && "earlier messages",
    omitted.trace && "earlier steps",
    omitted.members > 0 && plural(omitted.members, "member"),
  ].filter(Boolean);
  return (
    <div className="stack tight given">
      {memories.length + messages.length + trace.length + hidden === 0 && (
        <p className="hint">No earlier messages and no Memories.</p>
      )}
      {memories.length > 0 && <h4 className="eyebrow">Memories</h4>}
      {memories.map((memory) => (
        <article key={memory.id} className="card memory">
          <MemoryBadges memory={memory} />
          <MemoryBody memory={memory} />
        </article>
      ))}
      {messages.length > 0 && <h4 className="eyebrow">Messages</h4>}
      {messages.map((message) => (
        <button
          key={message.id}
          type="button"
          className="quote"
          onClick={() => runAction(() => room.reveal(message.id))}
        >
          <QuotedLine message={message} />
        </button>
      ))}
      {trace.length > 0 && <h4 className="eyebrow">The chain so far</h4>}
      {trace.map(({ id, author, tool, text }) => (
        <p key={id} className="hint truncate">
          <strong>{[author && `@${author}`, tool].filter(Boolean).join(" · ")}</strong> {text.slice(0, 200)}
        </p>
      ))}
      {hidden > 0 && <p className="hint">It was also given {plural(hidden, "item")} that you cannot read.</p>}
      {leftOut.length > 0 && <p className="hint">Left out to fit its budget: {leftOut.join(", ")}.</p>}
    </div>
  );
}
