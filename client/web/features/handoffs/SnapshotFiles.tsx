import { Paperclip } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { describeSize } from "../../../../shared/files.ts";
import type { RoomFile } from "../../../sdk/index.ts";
import { useHandoff } from "./handoff-context.ts";

/** A message's files. Each links to the revision's own copy, since a reader may be outside the room. */
export function SnapshotFiles({ files }: { files: RoomFile[] }): ReactNode {
  return (
    <ul className="snapshot-files small" aria-label="Attached files">
      {files.map((file) => (
        <li key={file.id} className="row">
          <Paperclip className="muted" />
          <SnapshotFile {...file} />
        </li>
      ))}
    </ul>
  );
}

function SnapshotFile({ name, size, sha256, deletedAt }: RoomFile): ReactNode {
  const { handoff, revision } = useHandoff();
  if (deletedAt) return <span className="muted">This file was deleted.</span>;
  // A name may belong to a later file by now, so the content decides.
  const copies = revision.files.filter((file) => file.sha256 === sha256);
  const copy = copies.find((file) => file.name.split("/").at(-1) === name) ?? copies[0];
  const ofRevision = revision.id !== handoff.headId && { revision: revision.id };
  return (
    <span className="grow">
      {copy ? (
        <Link className="link" href={`?${new URLSearchParams({ view: "files", file: copy.name, ...ofRevision })}`}>
          {name}
        </Link>
      ) : (
        name
      )}{" "}
      <span className="hint">
        {describeSize(size)}
        {!copy && " · not in this revision"}
      </span>
    </span>
  );
}
