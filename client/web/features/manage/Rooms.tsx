import { Crown, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { RoomOverview } from "../../../../shared/entities/room.ts";
import { describeSize } from "../../../../shared/files.ts";
import { listHandles } from "../../../../shared/handles.ts";
import { Section } from "../../components/page/Page.tsx";
import { confirmRoomDeletion } from "../../components/rooms/DeleteRoom.tsx";
import { useList } from "../../state/workspace/queries.ts";
import { useActors, useClient } from "../../state/workspace/workspace.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Button } from "../../ui/Button.tsx";
import { openDialog } from "../../ui/Dialog.tsx";
import { Form } from "../../ui/Form.tsx";
import { Choices, Select } from "../../ui/fields.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { plural } from "../../ui/plural.ts";
import { SearchField } from "../../ui/SearchField.tsx";
import { Loaded } from "../../ui/states.tsx";
import { formatMoment } from "../../ui/time.ts";

const SHOWN_AT_A_TIME = 100;
const ORDERS = { activity: "Activity", name: "Name", owner: "Owner", size: "Size" };
const COMPARE: Record<keyof typeof ORDERS, (a: RoomOverview, b: RoomOverview) => number> = {
  activity: (a, b) => b.lastActivityAt.localeCompare(a.lastActivityAt),
  name: (a, b) => a.name.localeCompare(b.name),
  owner: (a, b) => a.owners.join().localeCompare(b.owners.join()),
  size: (a, b) => b.messages - a.messages,
};

export function Rooms(): ReactNode {
  const query = useList("room.listAll", {});
  const [wanted, setWanted] = useState("");
  const [order, setOrder] = useState<keyof typeof ORDERS>("activity");
  const [shown, setShown] = useState(SHOWN_AT_A_TIME);
  const matches = ({ name, owners }: RoomOverview): boolean =>
    `${name} ${listHandles(owners)}`.toLowerCase().includes(wanted.toLowerCase());
  return (
    <Section title="Rooms" lead="Every room of the workspace. You read one only if you are a member.">
      <div className="room-filters row wrap">
        <SearchField label="Find a room" placeholder="Name or owner" onSearch={setWanted} />
        <Choices label="Order by" options={ORDERS} value={order} onChange={setOrder} />
      </div>
      <Loaded query={query}>
        {({ rooms }) => {
          const found = rooms.filter(matches).sort(COMPARE[order]);
          if (found.length === 0) return <p className="hint">No room was found.</p>;
          return (
            <>
              <ul className="list" aria-label="All rooms">
                {found.slice(0, shown).map((room) => (
                  <Row key={room.id} room={room} />
                ))}
              </ul>
              {found.length > shown && <Button onClick={() => setShown(shown + SHOWN_AT_A_TIME)}>Show more</Button>}
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}

interface RoomProps {
  room: RoomOverview;
}

function Row({ room }: RoomProps): ReactNode {
  const { name, kind, owners, fileBytes } = room;
  const facts = [
    kind === "direct" ? "Direct" : owners.length > 0 && `Owned by ${listHandles(owners)}`,
    plural(room.members, "member"),
    plural(room.messages, "message"),
    fileBytes > 0 && `${describeSize(fileBytes)} of files`,
    `Active ${formatMoment(room.lastActivityAt)}`,
  ];
  const assign = (): void => openDialog(`Give ${name} an owner`, (close) => <AssignOwner {...{ room, close }} />);
  return (
    <li>
      <div className="grow">
        <div className="row">
          <strong className="truncate">{name}</strong>
          {room.archived && <Badge>Archived</Badge>}
          {kind !== "direct" && owners.length === 0 && <Badge tone="attention">No owner</Badge>}
        </div>
        <div className="hint">{facts.filter(Boolean).join(" · ")}</div>
      </div>
      <Menu
        label={`Options for ${name}`}
        items={[
          kind !== "direct" && { label: "Give it an owner", icon: Crown, run: assign },
          { label: "Delete", icon: Trash2, danger: true, run: () => confirmRoomDeletion(room) },
        ]}
      />
    </li>
  );
}

function AssignOwner({ room, close }: RoomProps & { close(): void }): ReactNode {
  const client = useClient();
  const people = [...useActors().values()].filter(
    ({ kind, active, handle }) => kind === "person" && active && !room.owners.includes(handle),
  );
  const assign = (handle: string): Promise<void> =>
    client.call("room.assignOwner", { roomId: room.id, handle }).then(close);
  if (people.length === 0) return <p className="muted">Every person is one of its owners already.</p>;
  return (
    <Form submit="Make an owner" onSubmit={(field) => assign(field("handle"))} onCancel={close}>
      <Select
        label="Who"
        name="handle"
        required
        options={{
          "": "Choose…",
          ...Object.fromEntries(people.map(({ handle, displayName }) => [handle, `${displayName} (@${handle})`])),
        }}
        hint="They can then read all of the room. A notice tells its members, and the audit log records it."
      />
    </Form>
  );
}
