import { History, Pencil, Pin, PinOff, Replace, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { hasCode, type Memory } from "../../../sdk/index.ts";
import { usePage, useQuery } from "../../state/workspace/queries.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { confirmThen, openDialog } from "../../ui/Dialog.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { Paged } from "../../ui/Paged.tsx";
import { Loaded } from "../../ui/states.tsx";
import { MemoryBadges, MemoryBody } from "./MemoryBody.tsx";
import { openMemoryEditor } from "./MemoryEditor.tsx";
import { openNewMemory } from "./MemoryForm.tsx";
import { useMemoryRights } from "./rights.ts";

export function MemoryCard({ memory }: { memory: Memory }): ReactNode {
  const client = useClient();
  const { id: memoryId, pinned } = memory;
  const { mayChange, mayReplace, mayForget } = useMemoryRights(memory);
  const forget = (): void => {
    const text = "It is erased for everyone, with all its versions, and agents no longer recall it.";
    confirmThen({ title: "Forget this Memory?", text, action: "Forget" }, () =>
      client.call("memory.forget", { memoryId }),
    );
  };
  return (
    <article className="card memory">
      <div className="row">
        <MemoryBadges memory={memory} />
        <Menu
          label="Actions for this Memory"
          items={[
            mayChange && { label: "Edit", icon: Pencil, run: () => openMemoryEditor(memory) },
            mayChange && {
              label: pinned ? "Unpin" : "Pin",
              icon: pinned ? PinOff : Pin,
              run: () => client.call("memory.pin", { memoryId, pinned: !pinned }),
            },
            mayReplace && { label: "Replace", icon: Replace, run: () => openNewMemory({ replaces: memory }) },
            {
              label: "History",
              icon: History,
              run: () => openDialog("History", () => <MemoryHistory memory={memory} />),
            },
            mayForget && {
              label: "Forget",
              icon: Trash2,
              danger: true,
              run: forget,
            },
          ]}
        />
      </div>
      <MemoryBody memory={memory} />
    </article>
  );
}

function MemoryHistory({ memory }: { memory: Memory }): ReactNode {
  return (
    <div className="stack tight">
      {memory.supersededBy && <Replacement memoryId={memory.supersededBy} />}
      <Versions memoryId={memory.id} />
    </div>
  );
}

function Replacement({ memoryId }: { memoryId: string }): ReactNode {
  const query = useQuery("memory.get", { memoryId });
  if (hasCode(query.error, "not_found"))
    return <p className="muted small">It was replaced by a Memory that is now forgotten.</p>;
  return <Loaded query={query}>{({ memory }) => <Version title="Replaced by" memory={memory} />}</Loaded>;
}

function Versions({ memoryId, cursor }: { memoryId: string; cursor?: string }): ReactNode {
  const query = usePage("memory.history", { memoryId, cursor, limit: 20 });
  return (
    <Paged query={query} next={(next) => <Versions memoryId={memoryId} cursor={next} />}>
      {({ versions }) =>
        versions.map((memory) => <Version key={memory.version} title={`Version ${memory.version}`} memory={memory} />)
      }
    </Paged>
  );
}

function Version({ title, memory }: { title: string; memory: Memory }): ReactNode {
  return (
    <section className="card memory">
      <h3 className="eyebrow">{title}</h3>
      <MemoryBody memory={memory} />
    </section>
  );
}
