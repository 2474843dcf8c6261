import { lazyChunk } from "../../ui/chunks.ts";
import "./files.css";
import { Download, FileAudio, FileImage, FileText, FileVideo } from "lucide-react";
import { type ReactNode, useState } from "react";
import { describeSize, playableAs } from "../../../../shared/files.ts";
import type { RoomFile } from "../../../sdk/index.ts";
import { openDialog } from "../../ui/Dialog.tsx";
import { fileAddress, isShownAtOnce } from "./address.ts";

const FilePreview = lazyChunk(() => import("./FilePreview.tsx"));

const ICONS = { image: FileImage, audio: FileAudio, video: FileVideo, other: FileText };

/** `mayDelete` is passed along since a dialog stands outside its room. */
export function openPreview(file: RoomFile, mayDelete: boolean): void {
  openDialog(file.name, () => <FilePreview {...{ file, mayDelete }} />);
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

export function FileCard({
  file,
  mayDelete,
  detail,
}: {
  file: RoomFile;
  mayDelete: boolean;
  detail?: string;
}): ReactNode {
  return (
    <li className="file-card">
      <button type="button" className="row grow" onClick={() => openPreview(file, mayDelete)}>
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
