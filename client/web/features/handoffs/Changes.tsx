import { GitCompare } from "lucide-react";
import { type ReactNode, useState } from "react";
import { describeOrigin } from "../../../../shared/handoff-brief.ts";
import { useList } from "../../state/workspace/queries.ts";
import { Select } from "../../ui/fields.tsx";
import { EmptyState, Loaded } from "../../ui/states.tsx";
import { Differences } from "./Differences.tsx";
import { useHandoff } from "./handoff-context.ts";

/** Compares the shown revision with another, always from the earlier to the later. */
export function Changes(): ReactNode {
  const { handoff, revision } = useHandoff();
  const [chosenId, setChosenId] = useState<string>();
  return (
    <Loaded query={useList("handoff.revisions", { handoffId: handoff.id })}>
      {({ revisions }) => {
        const others = revisions.filter(({ id }) => id !== revision.id);
        const other =
          others.find(({ id }) => id === chosenId) ??
          others.find(({ number }) => number < revision.number) ??
          others.at(-1);
        if (!other) {
          return (
            <EmptyState icon={GitCompare} title="Nothing to compare">
              This is the only revision so far.
            </EmptyState>
          );
        }
        const [from, to] = other.number < revision.number ? [other, revision] : [revision, other];
        const options = Object.fromEntries(
          others.map((each) => [each.id, `Revision ${each.number}, ${describeOrigin(each)}`]),
        );
        return (
          <>
            <Select
              label="Compared with"
              hint={`This shows what changed from revision ${from.number} to revision ${to.number}.`}
              options={options}
              value={other.id}
              onChange={(event) => setChosenId(event.target.value)}
            />
            <Differences handoffId={handoff.id} fromRevisionId={from.id} toRevisionId={to.id} />
          </>
        );
      }}
    </Loaded>
  );
}
