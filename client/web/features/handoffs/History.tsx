import type { ReactNode } from "react";
import type { HandoffAuditEntry } from "../../../sdk/index.ts";
import { ActorSummary } from "../../components/actors/ActorSummary.tsx";
import { Section } from "../../components/page/Page.tsx";
import { useList } from "../../state/workspace/queries.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Button } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/states.tsx";
import { formatMoment } from "../../ui/time.ts";
import { runAction } from "../../ui/toasts.tsx";
import { useCanManage, useHandoff } from "./handoff-context.ts";
import { describeItem } from "./wording.ts";

function describeDeed({ deed, subject, reason }: HandoffAuditEntry): string {
  const verb =
    { offered: "offered it to", withdrawn: "withdrew the offer to", continued: "wrote" }[deed as string] ?? deed;
  const what = deed === "redacted" && subject ? describeItem(subject) : subject;
  return `${verb} ${what ?? "it"}${reason ? `: ${reason}` : ""}`;
}

export function History(): ReactNode {
  const client = useClient();
  const { handoff, revision, grants } = useHandoff();
  const handoffId = handoff.id;
  const canManage = useCanManage();
  return (
    <>
      <Section
        title={`${revision.unsigned ? "Hash" : "Signature"} of revision ${revision.number}`}
        lead={revision.unsigned && "It came as a bare record. A server recorded what came in, and not who wrote it."}
      >
        <dl className="handoff-hashes">
          <dt>Hash</dt>
          <dd>{revision.hash}</dd>
          <dt>Parent</dt>
          <dd>{revision.parentHash ?? "none"}</dd>
          <dt>{revision.unsigned ? "Server" : "Signer"}</dt>
          <dd>{revision.signer}</dd>
        </dl>
      </Section>
      {grants.length > 0 && (
        <Section title="Shared with">
          <ul className="list" aria-label="Shared with">
            {grants.map(({ handle, access }) => (
              <li key={handle}>
                <div className="grow row">
                  <ActorSummary handle={handle} />
                </div>
                <Badge>{access}</Badge>
                {canManage && (
                  <Button compact onClick={() => runAction(() => client.call("handoff.revoke", { handoffId, handle }))}>
                    Revoke
                  </Button>
                )}
              </li>
            ))}
          </ul>
        </Section>
      )}
      <AuditTrail handoffId={handoffId} />
    </>
  );
}

export function AuditTrail({ handoffId }: { handoffId: string }): ReactNode {
  const trail = useList("handoff.audit", { handoffId });
  return (
    <Section title="Audit trail">
      <Loaded query={trail}>
        {({ entries }) => (
          <ul className="list handoff-trail" aria-label="Audit trail">
            {entries.map((entry) => (
              <li key={entry.id}>
                <span className="grow">
                  <strong>{entry.actor ? `@${entry.actor}` : "The server"}</strong> {describeDeed(entry)}
                </span>
                <time className="hint" dateTime={entry.at}>
                  {formatMoment(entry.at)}
                </time>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
