import type { ReactNode } from "react";
import { useCanWrite, useRoomState } from "../../state/room/room-context.ts";
import { Memories } from "./Memories.tsx";

export default function MemoriesPanel(): ReactNode {
  const roomId = useRoomState(({ room }) => room.id);
  return <Memories roomId={roomId} roomIsReadOnly={!useCanWrite()} />;
}
