import { type ReactNode, useState } from "react";
import type { AuditEntry } from "../../../../shared/entities/audit.ts";
import { Section } from "../../components/page/Page.tsx";
import { usePage } from "../../state/workspace/queries.ts";
import { useRooms } from "../../state/workspace/workspace.ts";
import { Checkbox } from "../../ui/fields.tsx";
import { Paged } from "../../ui/Paged.tsx";
import { formatMoment } from "../../ui/time.ts";
import { describeEntry, flatten } from "./audit-wording.ts";

export function Audit(): ReactNode {
  const [isRaw, setRaw] = useState(false);
  return (
    <Section
      title="Audit log"
      lead="Who signed in, and who changed people, agents, credentials and the rules of rooms, newest first."
    >
      <Checkbox
        label="Show entries as recorded, with their ids"
        checked={isRaw}
        onChange={({ target }) => setRaw(target.checked)}
      />
      <Entries isRaw={isRaw} />
    </Section>
  );
}

function Entries({ cursor, isRaw }: { cursor?: string; isRaw: boolean }): ReactNode {
  return (
    <Paged
      query={usePage("audit.list", { cursor, limit: 50 })}
      next={(next) => <Entries cursor={next} isRaw={isRaw} />}
    >
      {({ entries }) =>
        entries.length === 0 ? (
          <p className="hint">Nothing has been recorded yet.</p>
        ) : (
          <ul className="list" aria-label="Audit log">
            {entries.map((entry) => (
              <Entry key={entry.id} {...entry} isRaw={isRaw} />
            ))}
          </ul>
        )
      }
    </Paged>
  );
}

function Entry({ at, actor, action, address, details, isRaw }: AuditEntry & { isRaw: boolean }): ReactNode {
  const rooms = useRooms();
  const nobody = address === null ? "Someone on the server" : "A stranger";
  const { did, facts } = describeEntry({ actor, action, details }, (id) => rooms.find((room) => room.id === id)?.name);
  const recorded = flatten(details).map(([path, value]) => `${path}: ${[value ?? "none"].flat().join(", ")}`);
  return (
    <li>
      <div className="grow">
        <div className="row wrap">
          <span>
            <strong>{actor === null ? nobody : `@${actor}`}</strong> {isRaw ? <code>{action}</code> : did}
          </span>
          <span className="hint">
            <time dateTime={at}>{formatMoment(at)}</time>
            {address && ` from ${address}`}
          </span>
        </div>
        <p className="audit-details muted small">{(isRaw ? recorded : facts).join(" · ")}</p>
      </div>
    </li>
  );
}
