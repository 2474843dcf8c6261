import { Timer } from "lucide-react";
import type { ReactNode } from "react";
import { DAY_MS } from "../../../../shared/limits.ts";
import type { MemoryNamespace } from "../../../sdk/index.ts";
import { roleIn } from "../../state/room/roles.ts";
import { useList } from "../../state/workspace/queries.ts";
import { useClient, useMe, useRooms } from "../../state/workspace/workspace.ts";
import { IconButton } from "../../ui/Button.tsx";
import { openDialog } from "../../ui/Dialog.tsx";
import { plural } from "../../ui/plural.ts";
import { RetentionForm } from "../../ui/RetentionForm.tsx";
import { EmptyState, Loaded } from "../../ui/states.tsx";
import { formatDuration } from "../../ui/time.ts";
import { useReaders } from "./readers.ts";

/** Lists the namespaces that the person may read, each with how long it keeps its Memories. */
export function openNamespaces(): void {
  openDialog("How long Memories are kept", () => <Namespaces />);
}

function Namespaces(): ReactNode {
  return (
    <Loaded query={useList("memory.namespaces", {})}>
      {({ namespaces }) =>
        namespaces.length === 0 ? (
          <EmptyState icon={Timer} title="Nothing remembered yet">
            Add a Memory, and then choose here how long those beside it are kept.
          </EmptyState>
        ) : (
          <ul className="list" aria-label="Namespaces">
            {namespaces.map((listed) => (
              <Namespace key={keyOf(listed)} {...listed} />
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}

type NamespaceKey = Omit<MemoryNamespace, "memories" | "ttlMs">;

function keyOf({ scope, roomId, team, namespace }: NamespaceKey): string {
  return [scope, roomId, team, namespace].join();
}

function NamespaceRetention({ place, name }: { place: NamespaceKey; name: string }): ReactNode {
  const client = useClient();
  const query = useList("memory.namespaces", { scope: place.scope });

  async function save(days: number | null): Promise<void> {
    await client.call("memory.setRetention", { ...place, ttlMs: days && days * DAY_MS });
    openNamespaces();
  }
  return (
    <Loaded query={query}>
      {({ namespaces }) => {
        const ttlMs = namespaces.find((listed) => keyOf(listed) === keyOf(place))?.ttlMs ?? null;
        return (
          <RetentionForm
            what="Memories"
            warning={`Those of ${name} that have not changed for that long, and have no expiry of their own, are erased at once.`}
            days={ttlMs && Math.ceil(ttlMs / DAY_MS)}
            onSave={save}
            onCancel={openNamespaces}
          />
        );
      }}
    </Loaded>
  );
}

function Namespace({ memories, ttlMs, ...place }: MemoryNamespace): ReactNode {
  const { admin } = useMe();
  const ownsRoom = useRooms().some((room) => room.id === place.roomId && roleIn(room, room.role) === "owner");
  const mayChange = { private: true, room: ownsRoom, team: true, workspace: admin }[place.scope];
  const name = [useReaders(place), place.namespace].filter(Boolean).join(" / ");
  const change = (): void => openDialog(name, () => <NamespaceRetention {...{ place, name }} />);

  return (
    <li>
      <div className="grow">
        <div className="truncate">{name}</div>
        <div className="hint">
          {plural(memories, "Memory", "Memories")}, kept {ttlMs === null ? "for ever" : `for ${describeTtl(ttlMs)}`}
        </div>
      </div>
      {mayChange && <IconButton label={`Set the retention of ${name}`} icon={Timer} onClick={change} />}
    </li>
  );
}

function describeTtl(ttlMs: number): string {
  return ttlMs % DAY_MS === 0 ? plural(ttlMs / DAY_MS, "day") : formatDuration(ttlMs);
}
