import { History } from "lucide-react";
import { type ReactNode, useState } from "react";
import { describeAuthor } from "../../../../shared/handoff-brief.ts";
import { titleOfSource } from "../../../../shared/sources.ts";
import type { RoomFile, SnapshotPage, SnapshotPart } from "../../../sdk/index.ts";
import { Markdown } from "../../components/markdown/Markdown.tsx";
import { Section } from "../../components/page/Page.tsx";
import { useQuery } from "../../state/workspace/queries.ts";
import { Button } from "../../ui/Button.tsx";
import { Select } from "../../ui/fields.tsx";
import { EmptyState, Loaded } from "../../ui/states.tsx";
import { formatMoment } from "../../ui/time.ts";
import { useHandoff } from "./handoff-context.ts";
import { RedactButton } from "./RedactButton.tsx";
import { SnapshotFiles } from "./SnapshotFiles.tsx";

const PARTS: Record<SnapshotPart, string> = {
  messages: "Messages",
  activities: "Activity",
  memories: "Memories",
  deliveries: "Open deliveries",
  members: "Members",
};

interface Row {
  id: string;
  who: string;
  detail: string;
  text?: string;
  files?: RoomFile[] | undefined;
}

/** Only the part that was asked for has any. */
function rowsOf({ messages, activities, memories, deliveries, members }: SnapshotPage, foreign: boolean): Row[] {
  const name = (author: string): string => describeAuthor({ author, foreign });
  return [
    ...messages.map(({ id, author, source, createdAt, deletedAt, text, files }) => {
      return {
        id,
        who: author ? name(author) : (titleOfSource(source) ?? "Notice"),
        detail: deletedAt ? "deleted" : formatMoment(createdAt),
        text,
        files,
      };
    }),
    ...activities.map(({ id, author, kind, tool, text }) => ({
      id,
      who: name(author),
      detail: `${kind.replace("_", " ")} ${tool ?? ""}`,
      text,
    })),
    ...memories.map(({ id, author, kind, text, value }) => ({
      id,
      who: name(author),
      detail: kind,
      text: text || JSON.stringify(value),
    })),
    ...deliveries.map(({ id, agent, kind, state }) => ({ id, who: name(agent), detail: `${kind}, ${state}` })),
    ...members.map(({ handle, kind, role }) => ({
      id: `member:${handle}`,
      who: name(handle),
      detail: `${kind}, ${role}`,
    })),
  ];
}

export function SnapshotView(): ReactNode {
  const { snapshot } = useHandoff().revision;
  const [part, setPart] = useState<SnapshotPart>("messages");
  if (snapshot.seq === 0) {
    return (
      <EmptyState icon={History} title="No snapshot">
        This handoff came as a record alone.
      </EmptyState>
    );
  }
  const options = Object.entries(PARTS).map(([name, label]) => [
    name,
    `${label} (${snapshot.counts[name as SnapshotPart]})`,
  ]);
  const lead = `${snapshot.chainId ? "One chain" : "The room"} as it was handed off. Later edits and deletions do not reach it.`;
  return (
    <Section title={snapshot.room?.name ?? "The room"} lead={lead}>
      <Select
        label="Part"
        options={Object.fromEntries(options)}
        value={part}
        onChange={(event) => setPart(event.target.value as SnapshotPart)}
      />
      <Pages key={part} part={part} />
    </Section>
  );
}

function Pages({ part }: { part: SnapshotPart }): ReactNode {
  const { handoff, revision } = useHandoff();
  const [cursors, setCursors] = useState<string[]>([]);
  const input = { handoffId: handoff.id, revisionId: revision.id, part, cursor: cursors.at(-1) };
  const query = useQuery("handoff.snapshot", input);
  return (
    <Loaded query={query}>
      {({ nextCursor, redacted, foreign = false, ...page }) => (
        <>
          <ul className="list handoff-snapshot" aria-label={PARTS[part]}>
            {rowsOf(page, foreign).map(({ id, who, detail, text, files }) => (
              <li key={id}>
                <div className="grow">
                  <strong>{who}</strong> <span className="hint">{detail}</span>
                  {text && <Markdown text={text} />}
                  {files && <SnapshotFiles files={files} />}
                </div>
                <RedactButton item={id} what="this item" />
              </li>
            ))}
            {redacted.length > 0 && <li className="muted">Redacted from this page: {redacted.length}</li>}
            {revision.snapshot.counts[part] === 0 && <li className="muted">There were none.</li>}
          </ul>
          <div className="row">
            {cursors.length > 0 && <Button onClick={() => setCursors(cursors.slice(0, -1))}>Earlier</Button>}
            {nextCursor && <Button onClick={() => setCursors([...cursors, nextCursor])}>Later</Button>}
          </div>
        </>
      )}
    </Loaded>
  );
}
