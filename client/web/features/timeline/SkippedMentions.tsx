import { AtSign } from "lucide-react";
import type { ReactNode } from "react";
import { useRoom } from "../../state/room/room-context.ts";
import { useWorkspace } from "../../state/workspace/workspace.ts";
import { useStore } from "../../store/store.ts";
import { Button } from "../../ui/Button.tsx";
import { runAction } from "../../ui/toasts.tsx";

/** Leads to the messages for the person that they have jumped past. */
export function SkippedMentions(): ReactNode {
  const { client, rooms } = useWorkspace();
  const room = useRoom();
  const listed = useStore(rooms, () => rooms.find(room.id));
  // No more of them than `unread` can lie ahead of the read cursor. That count stops at 100.
  if (!listed || listed.unreadMentions <= listed.unread || listed.unread >= 100) return null;

  async function showEarliest(): Promise<void> {
    const { mentions } = await client.call("mention.list", { roomId: room.id, unread: true });
    const seqs = mentions.map(({ message }) => message.seq);
    const earliest = mentions[seqs.indexOf(Math.min(...seqs))];
    await (earliest ? room.reveal(earliest.message.id) : rooms.refresh());
  }
  return (
    <div className="skipped-mentions row">
      <Button compact variant="primary" icon={AtSign} onClick={() => runAction(showEarliest)}>
        {listed.unreadMentions} unread for you
      </Button>
      <Button compact onClick={() => runAction(() => rooms.markRead(room.id, listed.seq))}>
        Mark all read
      </Button>
    </div>
  );
}
