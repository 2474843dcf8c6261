import { UserPlus } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import type { Member, Role } from "../../../sdk/index.ts";
import { ActorPicker } from "../../components/actors/ActorPicker.tsx";
import { ActorSummary } from "../../components/actors/ActorSummary.tsx";
import { describeKeepers } from "../../components/actors/keepers.ts";
import { openProfile } from "../../components/actors/Profile.tsx";
import { roleIn } from "../../state/room/roles.ts";
import { useCanWrite, useMyRole, useRoomState } from "../../state/room/room-context.ts";
import { askToStartAfresh, stopAgent } from "../../state/room/steering.ts";
import { useActor, useActors, useWorkspace } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { confirmThen } from "../../ui/Dialog.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { AddTeamButton } from "./AddTeam.tsx";

const GROUPS = { agent: "Agents", person: "People" };
const ROLE_CHANGES: Record<Role, string> = {
  owner: "Make an owner",
  member: "Make a member",
  observer: "Make an observer",
};

export default function MembersPanel(): ReactNode {
  const { client, actors } = useWorkspace();
  useEffect(actors.refreshSoon, []);
  const { id: roomId, kind } = useRoomState((state) => state.room);
  const members = useRoomState((state) => state.members);
  const canAdd = useCanWrite() && kind !== "direct";
  const [adding, setAdding] = useState(false);

  return (
    <>
      {canAdd && (
        <div className="stack">
          <Button icon={UserPlus} aria-expanded={adding} onClick={() => setAdding(!adding)}>
            Add people or agents
          </Button>
          {adding && (
            <ActorPicker
              label="Add"
              without={members.map(({ handle }) => handle)}
              onPick={({ handle }) => runAction(() => client.call("room.addMember", { roomId, handle }))}
            />
          )}
          <AddTeamButton roomId={roomId} />
        </div>
      )}
      {Object.entries(GROUPS).map(([group, title]) => {
        const listed = members.filter((member) => member.kind === group);
        if (listed.length === 0) return null;
        return (
          <section key={group}>
            <h3 className="eyebrow">
              {title} · {listed.length}
            </h3>
            <ul aria-label={title}>
              {listed.map((member) => (
                <MemberRow key={member.handle} member={member} />
              ))}
            </ul>
          </section>
        );
      })}
    </>
  );
}

function MemberRow({ member: { handle, role: stored } }: { member: Member }): ReactNode {
  const { client, rooms } = useWorkspace();
  const { id: roomId, kind, archived } = useRoomState((state) => state.room);
  const role = roleIn({ kind }, stored);
  const actor = useActor(handle);
  const isMe = handle === client.actor.handle;
  const governs = useMyRole() === "owner" && !archived;
  const actors = useActors();
  const isOnlyOwner = useRoomState(({ members }) =>
    members.every((other) => other.handle === handle || other.role !== "owner" || !actors.get(other.handle)?.active),
  );
  const steers = useCanWrite() && actor?.kind === "agent";

  const remove = (): Promise<unknown> => client.call("room.removeMember", { roomId, handle });
  const askToLeave = (): void =>
    confirmThen(
      { title: "Leave this room?", text: "If it is private, a member will have to add you again.", action: "Leave" },
      () =>
        remove()
          .then(rooms.refresh)
          .then(() => navigate("/")),
    );
  const askToRemove = (): void => {
    const text = actor?.kind === "agent" ? "Its open work here is cancelled." : "They lose access to the room at once.";
    confirmThen({ title: `Remove @${handle}?`, text, action: "Remove" }, remove);
  };

  const keepers = actor?.kind === "agent" && describeKeepers(actor);
  const detail = [role !== "member" && role, actor?.teams.join(", "), keepers, actor?.description]
    .filter(Boolean)
    .join(" · ");
  return (
    <li className="member row">
      <ActorSummary handle={handle} detail={detail} />
      <Menu
        label={`Options for @${handle}`}
        items={[
          { label: "Show profile", run: () => openProfile(handle) },
          steers && { label: "Stop its work here", run: () => stopAgent(client, { roomId, handle }) },
          steers && { label: "Start afresh", run: () => askToStartAfresh(client, { roomId, handle }) },
          ...(Object.keys(ROLE_CHANGES) as Role[]).map(
            (next) =>
              governs &&
              !isOnlyOwner &&
              next !== role && {
                label: ROLE_CHANGES[next],
                run: () => client.call("room.setRole", { roomId, handle, role: next }),
              },
          ),
          governs && !isMe && { label: "Remove from the room", danger: true, run: askToRemove },
          isMe && kind !== "direct" && { label: "Leave the room", danger: true, run: askToLeave },
        ]}
      />
    </li>
  );
}
