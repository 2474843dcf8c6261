import type { ReactNode } from "react";
import { MAX_PAGE_SIZE } from "../../../../shared/limits.ts";
import type { DeliverySummary } from "../../../sdk/index.ts";
import { useQuery } from "../../state/workspace/queries.ts";
import { Loaded } from "../../ui/states.tsx";
import { HeldWork } from "./HeldWork.tsx";

/** A turn can act on more than the message under its chip, and only the inbox says on what. */
export function ConsentDecision({ delivery }: { delivery: DeliverySummary }): ReactNode {
  const query = useQuery("inbox.list", { limit: MAX_PAGE_SIZE });
  return (
    <Loaded query={query}>
      {({ items, hasMore }) => {
        const work = items
          .filter((item) => item.type === "held_work")
          .find(({ deliveryId }) => deliveryId === delivery.id);
        if (work) return <HeldWork work={work} inItsRoom />;
        return (
          hasMore && <p className="small">To decide this, first deal with some of the newer work under Needs you.</p>
        );
      }}
    </Loaded>
  );
}
