import { Brain, Copy, Link2, type LucideIcon, Pencil, Reply, Trash2 } from "lucide-react";
import type { Client, Message, Role } from "../../../sdk/index.ts";
import type { OpenRoom } from "../../state/room/open-room.ts";
import { roomPath } from "../../state/workspace/paths.ts";
import { copyText } from "../../ui/CopyButton.tsx";
import { loadChunk } from "../../ui/chunks.ts";
import { confirmThen } from "../../ui/Dialog.tsx";
import { toast } from "../../ui/toasts.tsx";

interface MessageActionContext {
  message: Message;
  room: OpenRoom;
  client: Client;
  role: Role | undefined;
  canWrite: boolean;
  isMine: boolean;
}

interface MessageAction {
  label: string;
  icon: LucideIcon;
  /** With a key, the action is a button on the toolbar; without, an item of its menu. */
  shortcut?: string;
  danger?: boolean;
  applies?(context: MessageActionContext): boolean;
  run(context: MessageActionContext): unknown;
}

/** What can be done with a message that is not deleted. */
export const messageActions: MessageAction[] = [
  {
    label: "Reply",
    icon: Reply,
    shortcut: "r",
    applies: ({ canWrite, message }) => canWrite && message.kind === "text",
    run({ room, message }) {
      room.replyingTo.set(message);
      room.composerWanted.emit();
    },
  },
  {
    label: "Edit",
    icon: Pencil,
    shortcut: "e",
    applies: ({ canWrite, isMine }) => canWrite && isMine,
    run: ({ room, message }) => room.editingId.set(message.id),
  },
  {
    label: "Remember this",
    icon: Brain,
    applies: ({ message }) => message.kind === "text",
    async run({ message: { id, roomId, text }, canWrite }) {
      const { openNewMemory } = await loadChunk(() => import("../memories/MemoryForm.tsx"));
      openNewMemory({ roomId: canWrite ? roomId : undefined, text, sourceMessageId: id });
    },
  },
  {
    label: "Copy link",
    icon: Link2,
    run: ({ message }) =>
      copyText(location.origin + roomPath(message.roomId, message.id)).then(() => toast("Link copied")),
  },
  { label: "Copy text", icon: Copy, run: ({ message }) => copyText(message.text).then(() => toast("Text copied")) },
  {
    label: "Delete",
    icon: Trash2,
    danger: true,
    applies: ({ canWrite, isMine, role }) => canWrite && (isMine || role === "owner"),
    run({ client, message }) {
      const text = "Its text is erased for everyone, and any work it asked for is cancelled.";
      confirmThen({ title: "Delete this message?", text, action: "Delete" }, () =>
        client.call("message.delete", { messageId: message.id }),
      );
    },
  },
];
