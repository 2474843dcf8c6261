import { Ellipsis, Info } from "lucide-react";
import { type KeyboardEvent, memo, type ReactNode, useState } from "react";
import { Link } from "wouter";
import { listHandles } from "../../../../shared/handles.ts";
import type { Message } from "../../../sdk/index.ts";
import { Markdown } from "../../components/markdown/Markdown.tsx";
import { Byline } from "../../components/messages/Byline.tsx";
import { Quote } from "../../components/messages/Quote.tsx";
import { SourceByline } from "../../components/messages/SourceByline.tsx";
import { useRoom } from "../../state/room/room-context.ts";
import { roomPath } from "../../state/workspace/paths.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { useStore } from "../../store/store.ts";
import { IconButton } from "../../ui/Button.tsx";
import { Slot } from "../../ui/Slot.tsx";
import { formatClock, formatMoment } from "../../ui/time.ts";
import { HoldNotice } from "../deliveries/HoldNotice.tsx";
import { MessageEditor } from "./MessageEditor.tsx";
import { MessageToolbar } from "./MessageToolbar.tsx";
import { underMessage } from "./message-extras.ts";
import type { Row } from "./rows.ts";

export const MessageRow = memo(function MessageRow({
  message,
  continued,
  quoted,
}: Pick<Row, "message" | "continued" | "quoted">): ReactNode {
  const { id, seq, kind, author, source, replyTo, deletedAt } = message;
  const me = useClient().actor.handle;
  const room = useRoom();
  const isChosen = useStore(room.editingId, (editingId) => editingId === id);
  const isUnsaved = useStore(room.unsavedEdits, (ids) => ids.includes(id));
  const editing = (isChosen || isUnsaved) && !deletedAt;
  // Most rows are never pointed at, so their toolbars are not built.
  const [hovered, setHovered] = useState(false);
  const [focused, setFocused] = useState(false);
  const isNotice = kind === "notice";

  return (
    <article
      className={isNotice ? "message is-notice" : continued ? "message continued" : "message"}
      data-id={id}
      data-seq={seq}
      data-for-me={(author !== me && message.mentions.some(({ handle }) => handle === me)) || undefined}
      tabIndex={-1}
      onPointerEnter={(event) => setHovered(event.pointerType === "mouse")}
      onPointerLeave={() => setHovered(false)}
      onFocus={() => setFocused(true)}
      onBlur={(event) => setFocused(event.currentTarget.contains(event.relatedTarget))}
      onKeyDown={pressShortcut}
    >
      {isNotice && <Info />}
      {source && (
        <SourceByline source={source}>
          <Permalink message={message} />
        </SourceByline>
      )}
      {author !== null && !continued && (
        <Byline handle={author}>
          <Permalink message={message} />
        </Byline>
      )}
      {continued && (hovered || focused) && <Permalink message={message} />}
      <div className="message-body">
        {quoted && replyTo && !isNotice && <Quote messageId={replyTo} />}
        {editing ? <MessageEditor message={message} /> : <MessageText message={message} />}
        <Slot of={underMessage} props={{ message }} />
      </div>
      {(hovered || focused) && !editing && !deletedAt && <MessageToolbar message={message} />}
      {message.files && !hovered && !focused && <ShowToolbar />}
    </article>
  );
});

/** A tap on a message shows its toolbar, but one on its picture or file opens that. */
function ShowToolbar(): ReactNode {
  return (
    <IconButton
      className="show-toolbar"
      label="Show actions"
      icon={Ellipsis}
      tabIndex={-1}
      // Taking the focus would put the toolbar under the finger before the tap has ended.
      onMouseDown={(event) => event.preventDefault()}
      onClick={({ currentTarget }) => currentTarget.closest("article")?.focus({ preventScroll: true })}
    />
  );
}

/** A letter typed on a message presses the toolbar button that has it as its shortcut. */
function pressShortcut(event: KeyboardEvent<HTMLElement>): void {
  if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey || event.altKey) return;
  const button = event.currentTarget.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (button) event.preventDefault();
  button?.click();
}

function Permalink({ message: { roomId, id, createdAt } }: { message: Message }): ReactNode {
  return (
    <Link href={roomPath(roomId, id)} className="stamp" title={formatMoment(createdAt)} tabIndex={-1}>
      <time dateTime={createdAt}>{formatClock(createdAt)}</time>
    </Link>
  );
}

function MessageText({ message }: { message: Message }): ReactNode {
  const { text, mentions, source, editedAt, deletedAt } = message;
  if (deletedAt) return <p className="muted tombstone">This message was deleted.</p>;
  if (message.hold) return <HoldNotice notice={message} hold={message.hold} />;
  return (
    <>
      <Markdown text={text} mentions={mentions} />
      {source?.instruction && (
        <p className="hint">
          @{source.owner} asks {listHandles(message.to)}: {source.instruction}
        </p>
      )}
      {editedAt && (
        <p className="hint" title={formatMoment(editedAt)}>
          edited
        </p>
      )}
    </>
  );
}
