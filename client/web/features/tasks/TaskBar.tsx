import { PassTask } from "./PassTask.tsx";
import "./tasks.css";
import { type ReactNode, useState } from "react";
import type { TaskStatus } from "../../../sdk/index.ts";
import { ActorName } from "../../components/actors/ActorSummary.tsx";
import { Avatar } from "../../components/actors/Avatar.tsx";
import { SafeLink } from "../../components/markdown/elements.tsx";
import { STATUSES } from "../../components/rooms/task-status.ts";
import { useCanWrite, useRoomState } from "../../state/room/room-context.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { runAction } from "../../ui/toasts.tsx";

/** A task room's objective, owner and status. */
export function TaskBar(): ReactNode {
  const client = useClient();
  const { id: roomId, status, objective, owner, reference } = useRoomState((state) => state.room);
  const canWrite = useCanWrite();
  const [unfolded, setUnfolded] = useState(false);
  if (!status) return null;

  return (
    <section className="task-bar" aria-label="Task">
      <button type="button" className="objective" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
        {objective ?? <span className="muted">No objective yet. An owner can set one in the room's settings.</span>}
      </button>
      <div className="row wrap task-facts">
        <select
          className="badge"
          aria-label="Status"
          data-tone={STATUSES[status].tone}
          value={status}
          disabled={!canWrite}
          onChange={({ target }) =>
            runAction(() => client.call("room.update", { roomId, status: target.value as TaskStatus }))
          }
        >
          {Object.entries(STATUSES).map(([value, { label }]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
        {owner && <TaskOwner handle={owner} />}
        <PassTask />
        {reference && (
          <span className="muted truncate reference">
            {/^https?:\/\//i.test(reference) ? (
              <SafeLink href={reference}>{reference.replace(/^https?:\/\//i, "")}</SafeLink>
            ) : (
              reference
            )}
          </span>
        )}
      </div>
    </section>
  );
}

export function TaskOwner({ handle }: { handle: string }): ReactNode {
  return (
    <span className="row small muted task-owner" title="Owner">
      <Avatar handle={handle} size="small" />
      <span className="visually-hidden">Owner: </span>
      <ActorName handle={handle} />
    </span>
  );
}
