import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useList } from "../../state/workspace/queries.ts";
import { EmptyState } from "../../ui/states.tsx";
import { formatMoment } from "../../ui/time.ts";
import { AuditTrail } from "./History.tsx";

export function Purged({ handoffId }: { handoffId: string }): ReactNode {
  const purge = useList("handoff.audit", { handoffId }).data?.entries.find(({ deed }) => deed === "purged");
  return (
    <>
      <EmptyState icon={Trash2} title="This handoff was purged">
        {purge && `${purge.actor ? `@${purge.actor}` : "The server"} erased it on ${formatMoment(purge.at)}. `}
        Its revisions and files are gone for good, and only its audit trail stays.
      </EmptyState>
      <AuditTrail handoffId={handoffId} />
    </>
  );
}
