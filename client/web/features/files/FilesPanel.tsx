import { Paperclip } from "lucide-react";
import type { ReactNode } from "react";
import type { RoomFile } from "../../../sdk/index.ts";
import { useRoom } from "../../state/room/room-context.ts";
import { useList } from "../../state/workspace/queries.ts";
import { EmptyState, Loaded } from "../../ui/states.tsx";
import { FileCard } from "./FileCard.tsx";

export default function FilesPanel(): ReactNode {
  const query = useList("file.list", { roomId: useRoom().id });
  return (
    <Loaded query={query}>
      {({ files }) =>
        files.length === 0 ? (
          <EmptyState icon={Paperclip} title="No files yet">
            Paste one into a message, drop it on the room, or use the paperclip.
          </EmptyState>
        ) : (
          <ul className="stack tight">
            {files.map((file) => (
              <Listed key={file.id} file={file} />
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}

function Listed({ file }: { file: RoomFile }): ReactNode {
  const day = new Date(file.createdAt).toLocaleDateString(undefined, { dateStyle: "medium" });
  return <FileCard file={file} detail={`@${file.author} · ${day}`} />;
}
