import { lazyChunk } from "../../ui/chunks.ts";
import "./files.css";
import { Download, FileAudio, FileImage, FileText, FileVideo } from "lucide-react";
import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { describeSize, playableAs } from "../../../../shared/files.ts";
import type { RoomFile } from "../../../sdk/index.ts";
import { closePanel } from "../../state/room/open-panel.ts";
import { useCanWrite, useMyRole, useRoom } from "../../state/room/room-context.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { openDialog } from "../../ui/Dialog.tsx";
import { fileAddress, isShownAtOnce } from "./address.ts";

const FilePreview = lazyChunk(() => import("./FilePreview.tsx"));

const ICONS = { image: FileImage, audio: FileAudio, video: FileVideo, other: FileText };

/** Gives the way to show a file of the open room. What the person may do is passed along, as a dialog stands outside it. */
export function useOpenPreview(file: RoomFile): () => void {
  const client = useClient();
  const room = useRoom();
  const mayDelete = useMyRole() === "owner" || client.actor.handle === file.author;
  const messageId = useCanWrite() ? file.messageId : null;

  async function reply(messageId: string, close: () => void): Promise<void> {
    const held = room.state.value?.messages.find(({ id }) => id === messageId);
    room.replyingTo.set(held ?? (await client.call("message.get", { messageId })).message);
    // The composer takes no focus while a dialog or, on a narrow screen, a panel lies over it.
    flushSync(() => {
      close();
      closePanel();
    });
    room.composerWanted.emit();
  }
  return () =>
    openDialog(file.name, (close) => (
      <FilePreview {...{ file, mayDelete }} onReply={messageId ? () => reply(messageId, close) : undefined} />
    ));
}

export function Thumbnail({ file }: { file: RoomFile }): ReactNode {
  const [broken, setBroken] = useState(false);
  const Icon = ICONS[playableAs(file.mediaType) ?? "other"];
  return (
    <span className="thumbnail">
      {isShownAtOnce(file) && !broken ? (
        <img src={fileAddress(file)} alt="" loading="lazy" onError={() => setBroken(true)} />
      ) : (
        <Icon />
      )}
    </span>
  );
}

export function FileCard({ file, detail }: { file: RoomFile; detail?: string }): ReactNode {
  const openPreview = useOpenPreview(file);
  return (
    <li className="file-card">
      <button type="button" className="row grow" onClick={openPreview}>
        <Thumbnail file={file} />
        <span className="grow">
          <span className="file-name truncate">{file.name}</span>
          <span className="hint truncate">{[describeSize(file.size), detail].filter(Boolean).join(" · ")}</span>
        </span>
      </button>
      <a className="button quiet icon compact" href={fileAddress(file)} download aria-label={`Download ${file.name}`}>
        <Download />
      </a>
    </li>
  );
}
