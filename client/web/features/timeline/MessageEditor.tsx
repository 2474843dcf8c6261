import { type ReactNode, useEffect, useRef } from "react";
import type { Message } from "../../../sdk/index.ts";
import { useRoom } from "../../state/room/room-context.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { useStore } from "../../store/store.ts";
import { confirmThen } from "../../ui/Dialog.tsx";
import { Form } from "../../ui/Form.tsx";
import { MentionInput } from "../composer/MentionInput.tsx";
import { useRecipients } from "../composer/recipients.ts";
import { Warnings } from "../composer/Warnings.tsx";

export function MessageEditor({ message }: { message: Message }): ReactNode {
  const client = useClient();
  const room = useRoom();
  const draft = room.unsavedEdits.draftOf(message.id);
  const text = useStore(draft)?.text ?? message.text;
  // Whom it reached without naming them, as by a reply, it still reaches after the edit.
  const unnamed = message.to.filter((handle) => !message.mentions.some((named) => named.handle === handle));
  const recipients = [...new Set([...useRecipients(text), ...unnamed])];

  const input = useRef<HTMLTextAreaElement>(null);
  const isChosen = useStore(room.editingId, (editingId) => editingId === message.id);
  useEffect(() => {
    if (!isChosen || document.activeElement === input.current) return;
    input.current?.focus();
    input.current?.setSelectionRange(input.current.value.length, input.current.value.length);
  }, [isChosen]);

  function write(typed: string): void {
    room.editingId.set(message.id);
    draft.write(typed === message.text ? undefined : { text: typed });
  }

  function close(): void {
    draft.finish();
    room.editingId.update((editingId) => (editingId === message.id ? undefined : editingId));
    room.composerWanted.emit();
  }

  function askToClose(): void {
    const ask = { title: "Discard this edit?", text: "The message stays as it was.", action: "Discard" };
    if (text === message.text) close();
    else confirmThen(ask, async () => close());
  }

  async function save(): Promise<void> {
    if (text !== message.text) {
      if (text.trim() === "") throw new Error("A message needs some text. To remove it, cancel and choose Delete.");
      await client.call("message.edit", { messageId: message.id, text });
    }
    // What was typed while the server answered is still to be saved.
    if (!draft.value || draft.value.text === text) close();
  }

  return (
    <div className="message-editor">
      <Form submit="Save" onSubmit={save} onCancel={close}>
        <div className="composer-box">
          <MentionInput label="Edit message" {...{ input, text }} onText={write} onEscape={askToClose} />
        </div>
        <Warnings {...{ text, recipients, input }} />
      </Form>
    </div>
  );
}
