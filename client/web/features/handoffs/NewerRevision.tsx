import type { ReactNode } from "react";
import { describeAuthor } from "../../../../shared/handoff-brief.ts";
import type { Revision } from "../../../sdk/index.ts";
import { useQuery } from "../../state/workspace/queries.ts";
import { Notice } from "../../ui/Notice.tsx";
import { Differences } from "./Differences.tsx";

/** Over a form that was opened on one revision: what others have saved since. */
export function NewerRevision({ since: { id, handoffId, number } }: { since: Revision }): ReactNode {
  const head = useQuery("handoff.get", { handoffId }).data?.revision;
  if (!head || head.number <= number) return null;
  return (
    <section className="stack newer-revision" aria-label="Changed meanwhile">
      <Notice tone="attention">
        {describeAuthor(head)} saved revision {head.number} meanwhile. What you typed is kept, and is saved on top of
        it. If you both rewrote the same text, yours replaces theirs.
      </Notice>
      <Differences handoffId={handoffId} fromRevisionId={id} toRevisionId={head.id} />
    </section>
  );
}
