import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Backlog, ListedActor, Tally } from "../../../sdk/index.ts";
import { Section } from "../../components/page/Page.tsx";
import { useRoomName } from "../../components/rooms/RoomName.tsx";
import { roomPath } from "../../state/workspace/paths.ts";
import { useQuery } from "../../state/workspace/queries.ts";
import { Choices } from "../../ui/fields.tsx";
import { plural } from "../../ui/plural.ts";
import { Loaded } from "../../ui/states.tsx";
import { formatDuration } from "../../ui/time.ts";

const SPANS = { 1: "Day", 7: "Week", 30: "Month" } as Record<string, string>;
const NONE = "–";

const percent = new Intl.NumberFormat(undefined, { style: "percent", maximumFractionDigits: 1 });
const compact = new Intl.NumberFormat(undefined, { notation: "compact" });

const duration = (ms: number | null): string => (ms === null ? NONE : formatDuration(ms));
const rate = ({ failureRate }: Tally): string => (failureRate === null ? NONE : percent.format(failureRate));
const cost = ({ costUsd }: Tally): string => (costUsd === 0 ? NONE : `$${costUsd.toFixed(costUsd < 0.01 ? 4 : 2)}`);

export function AgentStats({ agent }: { agent: ListedActor }): ReactNode {
  const [days, setDays] = useState("7");
  const query = useQuery("agent.stats", { handle: agent.handle, days: Number(days) });

  return (
    <Section title="Work" actions={<Choices label="Over the past" options={SPANS} value={days} onChange={setDays} />}>
      <Loaded query={query}>
        {({ backlog, total, byRoom, byRequester }) => (
          <>
            <Totals {...{ backlog, total }} />
            {total.deliveries === 0 ? (
              <p className="muted small">
                It had no work in this time. Mention @{agent.handle} in a room to give it some.
              </p>
            ) : (
              <>
                <Table
                  by="Room"
                  rows={byRoom.map((row) => [row.roomId, <RoomCell key="room" roomId={row.roomId} />, row])}
                />
                <Table
                  by="Requester"
                  rows={byRequester.map((row) => [row.handle, row.handle ? `@${row.handle}` : "Others", row])}
                />
              </>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Totals({ backlog, total }: { backlog: Backlog; total: Tally }): ReactNode {
  const { queued, held, processing, oldestAt } = backlog;
  const oldest = oldestAt && `, oldest ${formatDuration(Date.now() - Date.parse(oldestAt))}`;
  const stats = [
    ["Backlog", String(queued + held), `${held} held, ${processing} running${oldest ?? ""}`],
    [
      "Median time to finish",
      duration(total.medianMs),
      total.p95Ms === null ? "none finished" : `95% within ${duration(total.p95Ms)}`,
    ],
    ["Failure rate", rate(total), `${total.failed} failed, ${plural(total.failedAttempts, "failed attempt")}`],
    [
      "Reported cost",
      cost(total),
      `${compact.format(total.inputTokens)} tokens in, ${compact.format(total.outputTokens)} out`,
    ],
  ];
  return (
    <dl className="stats">
      {stats.map(([name, value, detail]) => (
        <div key={name} className="card">
          <dt className="eyebrow">{name}</dt>
          <dd className="figure">{value}</dd>
          <dd className="hint">{detail}</dd>
        </div>
      ))}
    </dl>
  );
}

function RoomCell({ roomId }: { roomId: string | null }): ReactNode {
  const name = useRoomName(roomId);
  if (roomId === null) return "Rooms you are not in";
  return <Link href={roomPath(roomId)}>{name ?? "An archived room"}</Link>;
}

function Table({ by, rows }: { by: string; rows: [key: string | null, name: ReactNode, tally: Tally][] }): ReactNode {
  return (
    <table className="table stats-table" aria-label={`By ${by.toLowerCase()}`}>
      <thead>
        <tr>
          {[by, "Turns", "Median", "Failed", "Cost"].map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(([key, name, tally]) => (
          <tr key={key ?? ""}>
            <td>{name}</td>
            <td>{tally.turns.toLocaleString()}</td>
            <td>{duration(tally.medianMs)}</td>
            <td>{rate(tally)}</td>
            <td>{cost(tally)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
