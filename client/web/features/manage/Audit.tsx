import type { ReactNode } from "react";
import type { AuditEntry } from "../../../../shared/entities/audit.ts";
import { Section } from "../../components/page/Page.tsx";
import { usePage } from "../../state/workspace/queries.ts";
import { Paged } from "../../ui/Paged.tsx";
import { formatMoment } from "../../ui/time.ts";

export function Audit(): ReactNode {
  return (
    <Section
      title="Audit log"
      lead="Who signed in, and who changed people, agents, credentials and the rules of rooms, newest first."
    >
      <Entries />
    </Section>
  );
}

function Entries({ cursor }: { cursor?: string }): ReactNode {
  return (
    <Paged query={usePage("audit.list", { cursor, limit: 50 })} next={(next) => <Entries cursor={next} />}>
      {({ entries }) =>
        entries.length === 0 ? (
          <p className="hint">Nothing has been recorded yet.</p>
        ) : (
          <ul className="list" aria-label="Audit log">
            {entries.map((entry) => (
              <Entry key={entry.id} {...entry} />
            ))}
          </ul>
        )
      }
    </Paged>
  );
}

/** "handle: scout", "limits.maxDepth: 3" */
function describeDetails(details: object, prefix = ""): string[] {
  return Object.entries(details).flatMap(([name, value]) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? describeDetails(value, `${prefix}${name}.`)
      : `${prefix}${name}: ${[value ?? "none"].flat().join(", ")}`,
  );
}

function Entry({ at, actor, action, address, details }: AuditEntry): ReactNode {
  const nobody = address === null ? "On the server" : "A stranger";
  return (
    <li>
      <div className="grow">
        <div className="row wrap">
          <strong>{actor === null ? nobody : `@${actor}`}</strong>
          <code>{action}</code>
          <span className="hint">
            <time dateTime={at}>{formatMoment(at)}</time>
            {address && ` from ${address}`}
          </span>
        </div>
        <p className="audit-details muted small">{describeDetails(details).join(" · ")}</p>
      </div>
    </li>
  );
}
