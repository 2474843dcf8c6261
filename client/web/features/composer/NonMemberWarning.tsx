import { UserPlus, X } from "lucide-react";
import { type ReactNode, type RefObject, useDeferredValue, useEffect, useMemo, useState } from "react";
import { listHandles } from "../../../../shared/handles.ts";
import { findMentions } from "../../../../shared/mentions.ts";
import { mayBring } from "../../../../shared/rights.ts";
import type { Output } from "../../../sdk/index.ts";
import { describeWhoMayBring } from "../../components/actors/bringing.ts";
import { useIsPlaceholder, useRoom, useRoomState } from "../../state/room/room-context.ts";
import { useActors, useMe, useWorkspace } from "../../state/workspace/workspace.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Notice } from "../../ui/Notice.tsx";
import { runAction } from "../../ui/toasts.tsx";

interface WarningProps {
  text: string;
  input: RefObject<HTMLElement | null>;
}

interface NonMembers {
  /** Those whom the text names. */
  typed: string[];
  isNonMember(handle: string): boolean;
  /** Why this person cannot add all of these, if they cannot. */
  findObstacle(handles: string[]): string | undefined;
  /** Undefined where nobody can be added. */
  add: ((handles: string[]) => Promise<void>) | undefined;
}

function useNonMembers({ text, input }: WarningProps): NonMembers {
  const { client } = useWorkspace();
  const { id: roomId } = useRoom();
  const actors = useActors();
  const members = useRoomState((state) => state.members);
  const knowsMembers = !useIsPlaceholder();
  const direct = useRoomState(({ room }) => room.kind === "direct");
  const settled = useDeferredValue(text);
  const named = useMemo(() => findMentions(settled), [settled]);
  const isNonMember = (handle: string): boolean =>
    knowsMembers && Boolean(actors.get(handle)?.active) && !members.some((member) => member.handle === handle);

  const me = useMe();
  function findObstacle(handles: string[]): string | undefined {
    const barred = handles.flatMap((handle) => actors.get(handle) ?? []).find((actor) => !mayBring(me, actor));
    return barred && describeWhoMayBring(barred);
  }

  async function add(handles: string[]): Promise<void> {
    input.current?.focus();
    for (const handle of handles) await client.call("room.addMember", { roomId, handle });
  }
  return { typed: named.filter(isNonMember), isNonMember, findObstacle, add: direct ? undefined : add };
}

/** Warns of names that are not in the room while they are typed, and offers to add them. */
export function NonMemberWarning(props: WarningProps): ReactNode {
  const { typed, findObstacle, add } = useNonMembers(props);
  if (typed.length === 0) return null;
  const obstacle = findObstacle(typed);
  const offer = add && !obstacle && (
    <Button compact icon={UserPlus} onClick={() => runAction(() => add(typed))}>
      Add to the room
    </Button>
  );
  return (
    <Notice tone="attention" actions={offer}>
      <strong>{listHandles(typed)}</strong> {typed.length === 1 ? "is" : "are"} not in this room and will not get this.
      {obstacle && ` ${obstacle}`}
    </Notice>
  );
}

/** Says whom the last message did not reach, and offers to add them. */
export function MissedNotice(props: WarningProps): ReactNode {
  const { client, outbox } = useWorkspace();
  const { id: roomId } = useRoom();
  const { typed, isNonMember, findObstacle, add } = useNonMembers(props);
  const [sent, setSent] = useState<Output<"message.post">>();
  useEffect(
    () => outbox.posted.subscribe((result) => result.message.roomId === roomId && setSent(result)),
    [outbox, roomId],
  );

  async function addAndReach(handles: string[], messageId: string): Promise<void> {
    await add?.(handles);
    // A reply gives them the message without waking again whomever it did reach.
    await client.call("message.post", {
      roomId,
      replyTo: messageId,
      text: `${listHandles(handles)}, this is for you too.`,
    });
    setSent(undefined);
  }

  if (typed.length > 0 || !sent?.unresolved.length) return null;
  const missed = sent.unresolved.filter(isNonMember);
  const actions = (
    <>
      {missed.length > 0 && add && !findObstacle(missed) && (
        <Button compact icon={UserPlus} onClick={() => runAction(() => addAndReach(missed, sent.message.id))}>
          Add and notify
        </Button>
      )}
      <IconButton label="Dismiss" icon={X} compact onClick={() => setSent(undefined)} />
    </>
  );
  return (
    <Notice tone="attention" actions={actions}>
      Your message did not reach <strong>{listHandles(sent.unresolved)}</strong>.{" "}
      {missed.length > 0
        ? `They are not in this room. ${findObstacle(missed) ?? ""}`
        : "Type @ to see who can be mentioned here."}
    </Notice>
  );
}
