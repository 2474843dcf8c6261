import "./messages.css";
import { CornerUpLeft } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { excerpt } from "../../../../shared/plain-text.ts";
import type { Message } from "../../../sdk/index.ts";
import { useRoom, useRoomState } from "../../state/room/room-context.ts";
import { useQuery } from "../../state/workspace/queries.ts";
import { runAction } from "../../ui/toasts.tsx";
import { ActorName } from "../actors/ActorSummary.tsx";

/** One line of the message that another replies to, which leads to it. */
export function Quote({ messageId }: { messageId: string }): ReactNode {
  const room = useRoom();
  const held = useRoomState(({ messages }) => messages.findLast(({ id }) => id === messageId));
  return (
    <button type="button" className="quote" onClick={() => runAction(() => room.reveal(messageId))}>
      <CornerUpLeft />
      <span className="visually-hidden">In reply to </span>
      {held ? <QuotedLine message={held} /> : <FetchedLine messageId={messageId} />}
    </button>
  );
}

function FetchedLine({ messageId }: { messageId: string }): ReactNode {
  const { data } = useQuery("message.get", { messageId });
  return data ? <QuotedLine message={data.message} /> : "an earlier message";
}

export function QuotedLine({ message: { author, source, text, files, deletedAt } }: { message: Message }): ReactNode {
  const line = useMemo(() => excerpt(text) || files?.map(({ name }) => name).join(", "), [text, files]);
  return (
    <span className="truncate">
      <strong>{author ? <ActorName handle={author} /> : source?.name}</strong>{" "}
      {deletedAt ? <em>a deleted message</em> : line}
    </span>
  );
}
