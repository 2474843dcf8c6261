import "../files/files.css";
import { CircleAlert, LoaderCircle, RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import { describeSize } from "../../../../shared/files.ts";
import type { Upload } from "../../state/workspace/upload.ts";
import { useStore } from "../../store/store.ts";
import { IconButton } from "../../ui/Button.tsx";
import { Thumbnail } from "../files/FileCard.tsx";

/** A file of a message that is not posted yet. With `onRemove`, it has its own controls, as in the composer. */
export function UploadCard({ upload, onRemove }: { upload: Upload; onRemove?(): void }): ReactNode {
  const { name, size, isLost } = upload;
  const progress = useStore(upload);
  const advice = isLost ? "Remove it, and attach it again." : "Try again, or remove it to send.";
  return (
    <li className="file-card" data-tone={progress.state === "failed" ? "danger" : undefined}>
      {progress.state === "done" ? (
        <Thumbnail file={progress.file} />
      ) : (
        <span className="thumbnail">
          {progress.state === "failed" ? <CircleAlert /> : <LoaderCircle className="spin" />}
        </span>
      )}
      <div className="grow">
        <div className="file-name truncate">{name}</div>
        {progress.state === "sending" && (
          <progress aria-label={`Uploading ${name}`} max={size} value={progress.sentBytes} />
        )}
        {progress.state === "done" && <div className="hint">{describeSize(size)}</div>}
        {progress.state === "failed" && (
          <div className="hint" role={onRemove && "alert"}>
            {progress.error} {onRemove && advice}
          </div>
        )}
      </div>
      {onRemove && progress.state === "failed" && !isLost && (
        <IconButton label={`Retry ${name}`} icon={RotateCw} compact onClick={() => upload.retry()} />
      )}
      {onRemove && <IconButton label={`Remove ${name}`} icon={X} compact onClick={onRemove} />}
    </li>
  );
}
