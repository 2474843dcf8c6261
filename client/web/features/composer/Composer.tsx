import { Archive, ArrowUp, CornerUpLeft, Eye, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useRef, useState } from "react";
import { fitsBytes, MAX_TEXT_BYTES } from "../../../../shared/limits.ts";
import { QuotedLine } from "../../components/messages/Quote.tsx";
import { useCanWrite, useRoom, useRoomState } from "../../state/room/room-context.ts";
import { useWorkspace } from "../../state/workspace/workspace.ts";
import { useStore } from "../../store/store.ts";
import { IconButton } from "../../ui/Button.tsx";
import { isTouchScreen } from "../../ui/keys.ts";
import { Notice } from "../../ui/Notice.tsx";
import { Slot } from "../../ui/Slot.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { useMessageDraft } from "./draft.ts";
import { MentionInput } from "./MentionInput.tsx";
import { useRecipients } from "./recipients.ts";
import { type Addition, composerSlots } from "./slots.ts";

interface ComposerProps {
  /** Shift+Up in an empty box asks for the focus to move to the messages. */
  onFocusMessages(): void;
}

export function Composer(props: ComposerProps): ReactNode {
  const archived = useRoomState(({ room }) => room.archived);
  const who = useRoomState(({ room }) => (room.kind === "direct" ? "Either of you" : "An owner"));
  if (useCanWrite()) return <ComposerForm {...props} />;
  if (archived) return <Notice icon={Archive}>This room is archived. {who} can restore it in its settings.</Notice>;
  return <Notice icon={Eye}>You are an observer here. To write, ask an owner to make you a member.</Notice>;
}

function ComposerForm({ onFocusMessages }: ComposerProps): ReactNode {
  const { outbox, client } = useWorkspace();
  const room = useRoom();
  const direct = useRoomState((state) => state.room.kind === "direct");
  const replyingTo = useStore(room.replyingTo);
  const { text, setText, finish } = useMessageDraft();
  const recipients = useRecipients(text, replyingTo?.author);
  const input = useRef<HTMLTextAreaElement>(null);
  const [additions, setAdditions] = useState<Record<string, Addition | undefined>>({});
  const setAddition = useCallback(
    (name: string, addition?: Addition) => setAdditions((all) => ({ ...all, [name]: addition })),
    [],
  );

  useEffect(() => {
    if (!isTouchScreen() && !document.activeElement?.closest(".message, dialog")) input.current?.focus();
    return room.composerWanted.subscribe(() => input.current?.focus());
  }, [room]);

  const added = Object.values(additions).filter((addition) => addition !== undefined);
  const message = text.trim()
    ? text.trimEnd()
    : added.find(({ fallbackText }) => fallbackText !== undefined)?.fallbackText;
  const ready = message !== undefined && fitsBytes(text, MAX_TEXT_BYTES) && !added.some(({ blocks }) => blocks);

  function send(extra?: Addition["fields"]): void {
    if (!ready) return;
    const fields = Object.assign({}, ...added.map((addition) => addition.fields), extra);
    outbox.send(
      { roomId: room.id, text: message, replyTo: replyingTo?.id, followUp: true, ...fields },
      room.state.value?.seq ?? 0,
      added.flatMap(({ uploads = [] }) => uploads),
    );
    for (const addition of added) addition.onSent?.();
    finish();
    room.replyingTo.set(undefined);
    room.unreadAfter.set(undefined);
    input.current?.focus();
    runAction(() => room.showLatest());
  }

  function goUp(event: KeyboardEvent): void {
    if (event.key !== "ArrowUp" || event.altKey || text !== "") return;
    event.preventDefault();
    const mine = room.state.value?.messages.findLast(
      ({ author, deletedAt }) => author === client.actor.handle && !deletedAt,
    );
    if (event.shiftKey) onFocusMessages();
    else room.editingId.set(mine?.id);
  }

  const slotProps = { text, recipients, input, setAddition, send: ready ? send : undefined };
  const stopReplying = (): void => room.replyingTo.set(undefined);
  return (
    <div className="composer">
      <Slot of={composerSlots.above} props={slotProps} />
      <form
        className="composer-box"
        onSubmit={(event) => {
          event.preventDefault();
          send();
        }}
      >
        {replyingTo && (
          <div className="replying row muted small">
            <CornerUpLeft />
            <QuotedLine message={replyingTo} />
            <IconButton label="Stop replying" icon={X} compact onClick={stopReplying} />
          </div>
        )}
        <Slot of={composerSlots.inside} props={slotProps} />
        <div className="composer-row">
          <MentionInput
            label="Message"
            placeholder={direct ? "Write a message" : "Write a message, or @ someone"}
            {...{ input, text }}
            onText={setText}
            onEscape={stopReplying}
            onKeyDown={goUp}
          />
          <Slot of={composerSlots.tools} props={slotProps} />
          <IconButton type="submit" label="Send" icon={ArrowUp} variant="primary" compact disabled={!ready} />
        </div>
      </form>
      <div className="composer-status hint">
        <Slot of={composerSlots.status} props={slotProps} />
      </div>
    </div>
  );
}
