import type { ReactNode } from "react";
import { Markdown } from "../../components/markdown/Markdown.tsx";
import { Byline } from "../../components/messages/Byline.tsx";
import { useCanWrite, useRoom, useRoomState } from "../../state/room/room-context.ts";
import { type Outgoing, stillPending } from "../../state/workspace/outbox.ts";
import { useWorkspace } from "../../state/workspace/workspace.ts";
import { useStore } from "../../store/store.ts";
import { Button } from "../../ui/Button.tsx";
import { CopyButton } from "../../ui/CopyButton.tsx";
import { Notice } from "../../ui/Notice.tsx";
import { returnToComposer } from "../composer/draft.ts";
import { UploadCard } from "../composer/UploadCard.tsx";
import { continues } from "./rows.ts";

/** The person's own messages, shown from the moment they are sent until the room has them. */
export function PendingRows(): ReactNode {
  const { outbox, client } = useWorkspace();
  const me = client.actor.handle;
  const { id: roomId } = useRoom();
  const messages = useRoomState((state) => state.messages);
  const sentHere = useStore(outbox).filter(({ input }) => input.roomId === roomId);

  return stillPending(sentHere, messages, me).map((outgoing, index) => {
    const { input, uploads } = outgoing;
    const continued = index > 0 || continues(messages.at(-1), me, new Date().toISOString());
    return (
      <article key={input.key} className={continued ? "message pending continued" : "message pending"}>
        {!continued && <Byline handle={me} />}
        <div className="message-body">
          <Markdown text={input.text} />
          {uploads.length > 0 && (
            <ul className="message-files" aria-label="Files">
              {uploads.map((upload) => (
                <UploadCard key={upload.key} upload={upload} />
              ))}
            </ul>
          )}
          <Status outgoing={outgoing} />
        </div>
      </article>
    );
  });
}

function Status({ outgoing }: { outgoing: Outgoing }): ReactNode {
  const { outbox, client } = useWorkspace();
  const room = useRoom();
  const canWrite = useCanWrite();
  const { input, uploads, error } = outgoing;
  if (!error && uploads.every(({ file }) => file)) return <span className="hint sending">Sending…</span>;

  function edit(): void {
    returnToComposer(client, outgoing);
    outbox.remove(input.key);
    room.composerWanted.emit();
  }

  function discard(): void {
    outbox.remove(input.key);
    for (const upload of uploads) upload.discard();
  }

  const actions = (
    <>
      {error && !uploads.some(({ isLost }) => isLost) && (
        <Button compact onClick={() => outbox.retry(input.key)}>
          Retry
        </Button>
      )}
      {canWrite && (
        <Button compact onClick={edit}>
          Edit
        </Button>
      )}
      {error && input.text && <CopyButton text={input.text} />}
      <Button compact variant="quiet" onClick={discard}>
        Discard
      </Button>
    </>
  );
  if (!error) return <Notice actions={actions}>This is sent as soon as its files have arrived.</Notice>;
  return (
    <Notice tone="danger" actions={actions}>
      <strong>Not sent.</strong> {error}
    </Notice>
  );
}
