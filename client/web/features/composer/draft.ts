import { useEffect } from "react";
import type { Client } from "../../../sdk/index.ts";
import { useRoom } from "../../state/room/room-context.ts";
import { useDraft } from "../../state/workspace/drafts.ts";
import type { Outgoing } from "../../state/workspace/outbox.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { openDraft } from "../../store/drafts.ts";
import { ownedBy } from "../../store/saved.ts";
import { uploadsFor } from "./uploads.ts";

interface MessageDraft {
  text: string;
  /** Only the id is kept, so that a message deleted meanwhile leaves no text behind. */
  replyTo: string | undefined;
}

/** What the person is writing in the open room, kept in the browser with what it replies to. */
export function useMessageDraft(): { text: string; setText(text: string): void; finish(): void } {
  const client = useClient();
  const { id: roomId, replyingTo } = useRoom();
  const [{ text, replyTo } = { text: "", replyTo: undefined }, draft] = useDraft<MessageDraft>(`draft:${roomId}`);

  useEffect(
    () =>
      replyingTo.subscribe(() => {
        const chosen = replyingTo.value?.id;
        if (draft.value && draft.value.replyTo !== chosen) draft.write({ ...draft.value, replyTo: chosen });
      }),
    [replyingTo, draft],
  );
  useEffect(() => {
    if (!replyTo || replyTo === replyingTo.value?.id) return;
    client.call("message.get", { messageId: replyTo }).then(
      ({ message }) => draft.value?.replyTo === message.id && replyingTo.set(message),
      () => {},
    );
  }, [client, replyingTo, draft, replyTo]);

  return {
    text,
    setText: (typed) => draft.write(typed ? { text: typed, replyTo: replyingTo.value?.id ?? replyTo } : undefined),
    finish: () => draft.finish(),
  };
}

/** Puts an unsent message back in its room's composer, before whatever has been written there since. */
export function returnToComposer(client: Client, { input, uploads }: Outgoing): void {
  const draft = openDraft<MessageDraft>(ownedBy(client.actor.handle, `draft:${input.roomId}`));
  const text = [input.text, draft.value?.text].filter(Boolean).join("\n\n");
  if (text) draft.write({ text, replyTo: input.replyTo ?? draft.value?.replyTo });
  uploadsFor(client, input.roomId).include(uploads);
}
