import { type ReactNode, useState } from "react";
import type { Message, RoomFile } from "../../../sdk/index.ts";
import { fileAddress, isShownAtOnce } from "./address.ts";
import { DiffCard, isDiff } from "./DiffCard.tsx";
import { FileCard, useOpenPreview } from "./FileCard.tsx";

export function MessageFiles({ message }: { message: Message }): ReactNode {
  if (!message.files) return null;
  return (
    <ul className="message-files" aria-label="Files">
      {message.files.map((file) => (
        <Attached key={file.id} file={file} />
      ))}
    </ul>
  );
}

function Attached({ file }: { file: RoomFile }): ReactNode {
  const openPreview = useOpenPreview(file);
  const [broken, setBroken] = useState(false);
  if (file.deletedAt) return <li className="muted tombstone">This file was deleted.</li>;
  if (isDiff(file)) return <DiffCard file={file} />;
  if (broken || !isShownAtOnce(file)) return <FileCard file={file} />;
  return (
    <li className="picture">
      <button type="button" title={file.name} onClick={openPreview}>
        <img src={fileAddress(file)} alt={file.name} loading="lazy" onError={() => setBroken(true)} />
      </button>
    </li>
  );
}
