import type { ReactNode } from "react";
import { DiffLines } from "../../components/markdown/DiffLines.tsx";
import { Section } from "../../components/page/Page.tsx";
import { useQuery } from "../../state/workspace/queries.ts";
import { Badge } from "../../ui/Badge.tsx";
import { capitalise, fieldWords } from "../../ui/field-words.ts";
import { plural } from "../../ui/plural.ts";
import { Loaded } from "../../ui/states.tsx";

type DifferencesProps = Record<"handoffId" | "fromRevisionId" | "toRevisionId", string>;

/** What changed from one revision to a later one. */
export function Differences(compared: DifferencesProps): ReactNode {
  return (
    <Loaded query={useQuery("handoff.compare", compared)}>
      {({ fields, files, snapshot }) => (
        <>
          {fields.length + files.length === 0 && <p className="muted">The record and the files are the same.</p>}
          {fields.map(({ field, removed, added }) => (
            <Section key={field} title={capitalise(fieldWords(field))}>
              <DiffLines lines={[...removed.map((line) => `- ${line}`), ...added.map((line) => `+ ${line}`)]} />
            </Section>
          ))}
          {files.map(({ name, change, patch }) => (
            <Section key={name} title={name} actions={<Badge>{change}</Badge>}>
              {patch ? (
                <DiffLines lines={patch.split("\n")} />
              ) : (
                <p className="muted">It cannot be compared line by line.</p>
              )}
            </Section>
          ))}
          {snapshot && (
            <p className="muted">The snapshot of the room was taken again{describeGrowth(snapshot.addedMessages)}.</p>
          )}
        </>
      )}
    </Loaded>
  );
}

function describeGrowth(added: number): string {
  return added === 0 ? "" : `, with ${plural(Math.abs(added), "message")} ${added > 0 ? "more" : "fewer"}`;
}
