import "./diff-card.css";
import { type ReactNode, useMemo, useState } from "react";
import { DIFF_MEDIA_TYPE, describeSize } from "../../../../shared/files.ts";
import type { RoomFile } from "../../../sdk/index.ts";
import { DiffLines } from "../../components/markdown/DiffLines.tsx";
import { useLoad } from "../../state/workspace/queries.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Button } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/states.tsx";
import { type DiffFile, splitDiff } from "./diff-files.ts";
import { FileCard } from "./FileCard.tsx";

/** A larger diff is fetched only when someone asks for it. */
const MAX_SHOWN_AT_ONCE_BYTES = 32 * 1024;
const MAX_SHOWN_BYTES = 512 * 1024;
/** The files of a longer one start folded. */
const MAX_UNFOLDED_LINES = 60;

export function isDiff({ mediaType }: RoomFile): boolean {
  return mediaType === DIFF_MEDIA_TYPE;
}

export function DiffCard({ file }: { file: RoomFile }): ReactNode {
  const [isShown, setShown] = useState(file.size <= MAX_SHOWN_AT_ONCE_BYTES);
  return (
    <>
      <FileCard file={file} />
      <li className="diff-card">
        {isShown ? <Changes file={file} /> : <Button onClick={() => setShown(true)}>Show the changes</Button>}
      </li>
    </>
  );
}

function Changes({ file }: { file: RoomFile }): ReactNode {
  const client = useClient();
  const query = useLoad(file.id, async () => {
    // One file in another encoding must not hide the rest, as it would from `file.read`.
    const content = await (await client.download(file.id)).blob();
    return content.slice(0, MAX_SHOWN_BYTES).text();
  });
  return <Loaded query={query}>{(text) => <Files text={text} isCut={file.size > MAX_SHOWN_BYTES} />}</Loaded>;
}

function Files({ text, isCut }: { text: string; isCut: boolean }): ReactNode {
  const files = useMemo(() => splitDiff(text), [text]);
  const startsOpen = files.reduce((sum, { lines }) => sum + lines.length, 0) <= MAX_UNFOLDED_LINES;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section className="diff-files" aria-label="Changes" tabIndex={0}>
      {files.map((file, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a diff's files never change
        <ChangedFile key={index} {...{ file, startsOpen }} />
      ))}
      {isCut && <p className="hint">This is the first {describeSize(MAX_SHOWN_BYTES)}. Download it for the rest.</p>}
    </section>
  );
}

function ChangedFile({ file, startsOpen }: { file: DiffFile; startsOpen: boolean }): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span className="file-name">{file.name || "Changes"}</span> {file.note && <Badge>{file.note}</Badge>}{" "}
        <span data-tone="good">+{file.added}</span> <span data-tone="danger">−{file.removed}</span>
      </summary>
      {isOpen && file.lines.length > 0 && <DiffLines lines={file.lines} />}
    </details>
  );
}
