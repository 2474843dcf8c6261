import { RetentionForm } from "../../ui/RetentionForm.tsx";
import "./handoffs.css";
import { type ReactNode, useState } from "react";
import { DAY_MS, HOUR_MS, SECOND_MS } from "../../../../shared/limits.ts";
import type { TransferStats } from "../../../sdk/index.ts";
import { Section } from "../../components/page/Page.tsx";
import { useQuery } from "../../state/workspace/queries.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { Choices } from "../../ui/fields.tsx";
import { Loaded } from "../../ui/states.tsx";
import { formatDuration } from "../../ui/time.ts";
import { toast } from "../../ui/toasts.tsx";

const WINDOWS = { Hour: HOUR_MS, Day: DAY_MS, Week: 7 * DAY_MS };

function describeLatency(ms: number | undefined): string {
  if (ms === undefined) return "–";
  return ms < SECOND_MS ? `${ms} ms` : formatDuration(ms);
}

const COLUMNS: Record<string, (stats: TransferStats) => string> = {
  Transfers: ({ transfers }) => transfers.toLocaleString(),
  "A minute": ({ perMinute }) => perMinute.toLocaleString(undefined, { maximumSignificantDigits: 2 }),
  "Median latency": ({ latencyMs }) => describeLatency(latencyMs?.median),
  "p95 latency": ({ latencyMs }) => describeLatency(latencyMs?.p95),
  Failures: ({ failures }) => failures.toLocaleString(),
  Recoveries: ({ recoveries }) => recoveries.toLocaleString(),
};

/** An admin's view of transfers and handoffs across the workspace. */
export function AdminOverview(): ReactNode {
  const client = useClient();
  const [period, setPeriod] = useState<keyof typeof WINDOWS>("Hour");
  const stats = useQuery("transfer.stats", { windowMs: WINDOWS[period] });
  const retention = useQuery("handoff.getRetention", {});
  const signer = useQuery("handoff.signer", {});
  const keep = (days: number | null): Promise<void> =>
    client.call("handoff.setRetention", { days }).then(() => toast("Saved"));
  const periods = (
    <Choices label="Period" options={{ Hour: "Hour", Day: "Day", Week: "Week" }} value={period} onChange={setPeriod} />
  );
  return (
    <>
      <Section title="Transfers" lead="Latency runs until the receiver has the work." actions={periods}>
        <Loaded query={stats}>
          {({ modes }) => (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
            <div className="transfer-stats" tabIndex={0}>
              <table className="table">
                <thead>
                  <tr>
                    <th>Mode</th>
                    {Object.keys(COLUMNS).map((title) => (
                      <th key={title}>{title}</th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {modes.map((row) => (
                    <tr key={row.mode}>
                      <td>{row.mode}</td>
                      {Object.entries(COLUMNS).map(([title, show]) => (
                        <td key={title}>{show(row)}</td>
                      ))}
                    </tr>
                  ))}
                </tbody>
              </table>
            </div>
          )}
        </Loaded>
      </Section>
      <Section title="Retention" lead="For handoffs that are completed or archived.">
        <Loaded query={retention}>
          {({ days }) => (
            <RetentionForm
              what="handoffs"
              warning="Those that were completed or archived before then are purged, with every revision and file."
              days={days}
              onSave={keep}
            />
          )}
        </Loaded>
      </Section>
      <Section
        title="Signing key"
        lead="Give this fingerprint to those who receive your bundles, so that they can pin it."
      >
        <Loaded query={signer}>
          {({ fingerprint }) => (
            <dl className="handoff-hashes">
              <dt>Fingerprint</dt>
              <dd>{fingerprint}</dd>
            </dl>
          )}
        </Loaded>
      </Section>
    </>
  );
}
