import { Download, Reply, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { describeSize, playableAs } from "../../../../shared/files.ts";
import type { RoomFile } from "../../../sdk/index.ts";
import { CodeBlock } from "../../components/markdown/CodeBlock.tsx";
import { languageOf } from "../../components/markdown/highlighter.ts";
import { useQuery } from "../../state/workspace/queries.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { confirmThen } from "../../ui/Dialog.tsx";
import { Notice } from "../../ui/Notice.tsx";
import { Loaded } from "../../ui/states.tsx";
import { formatMoment } from "../../ui/time.ts";
import { runAction } from "../../ui/toasts.tsx";
import { fileAddress } from "./address.ts";

interface FilePreviewProps {
  file: RoomFile;
  mayDelete: boolean;
  /** Begins a reply to the file's message. */
  onReply: (() => Promise<void>) | undefined;
}

export default function FilePreview({ file, mayDelete, onReply }: FilePreviewProps): ReactNode {
  const client = useClient();
  const erase = (): void =>
    confirmThen({ title: "Delete this file?", text: `${file.name} is erased for everyone.`, action: "Delete" }, () =>
      client.call("file.delete", { fileId: file.id }),
    );
  return (
    <div className="file-preview stack">
      <Content file={file} />
      <div className="row wrap">
        <span className="hint grow">
          {describeSize(file.size)} · @{file.author} · {formatMoment(file.createdAt)}
        </span>
        {onReply && (
          <Button icon={Reply} onClick={() => runAction(onReply)}>
            Reply
          </Button>
        )}
        {mayDelete && (
          <Button variant="danger" icon={Trash2} onClick={erase}>
            Delete
          </Button>
        )}
        <a className="button primary" href={fileAddress(file)} download>
          <Download />
          Download
        </a>
      </div>
    </div>
  );
}

/** Whatever is not a plain picture, sound or video is shown as text, HTML and SVG included. */
function Content({ file }: { file: RoomFile }): ReactNode {
  const [broken, setBroken] = useState(false);
  const kind = broken ? undefined : playableAs(file.mediaType);
  const media = { src: fileAddress(file), onError: () => setBroken(true) };
  if (kind === "image") return <img {...media} alt={file.name} />;
  if (kind === "video") return <video {...media} controls preload="metadata" />;
  if (kind === "audio") return <audio {...media} controls preload="metadata" />;
  return <Text file={file} />;
}

function Text({ file }: { file: RoomFile }): ReactNode {
  return (
    <Loaded query={useQuery("file.read", { fileId: file.id })}>
      {({ text, nextOffset }) =>
        text === null ? (
          <Notice>There is no preview for this kind of file. Download it to open it.</Notice>
        ) : (
          <CodeBlock
            code={text}
            language={languageOf(file.name)}
            title={nextOffset === null ? "" : `The first ${describeSize(nextOffset)}. Download it for the rest.`}
          />
        )
      }
    </Loaded>
  );
}
