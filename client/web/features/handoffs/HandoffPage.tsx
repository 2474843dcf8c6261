import { hasCode } from "../../../../shared/errors.ts";
import { Purged } from "./Purged.tsx";
import { describeRedacted } from "./wording.ts";
import "./handoffs.css";
import { ShieldAlert, ShieldCheck, ShieldQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useParams, useSearchParams } from "wouter";
import { describeOrigin } from "../../../../shared/handoff-brief.ts";
import { Page } from "../../components/page/Page.tsx";
import { roomPath } from "../../state/workspace/paths.ts";
import { useList, useLoad, useQuery } from "../../state/workspace/queries.ts";
import { useClient, useRooms } from "../../state/workspace/workspace.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Choices } from "../../ui/fields.tsx";
import { Notice } from "../../ui/Notice.tsx";
import { plural } from "../../ui/plural.ts";
import { Loaded } from "../../ui/states.tsx";
import { formatMoment } from "../../ui/time.ts";
import { Actions } from "./Actions.tsx";
import { Review } from "./Annotations.tsx";
import { Changes } from "./Changes.tsx";
import { Files } from "./Files.tsx";
import { describeOwner, StatusBadge } from "./HandoffList.tsx";
import { History } from "./History.tsx";
import { HandoffContext, useHandoff } from "./handoff-context.ts";
import { Offer } from "./Offer.tsx";
import { RecordView } from "./RecordView.tsx";
import { SnapshotView } from "./SnapshotView.tsx";

const VIEWS = {
  record: RecordView,
  files: Files,
  review: Review,
  changes: Changes,
  snapshot: SnapshotView,
  history: History,
};
type ViewName = keyof typeof VIEWS;

export default function HandoffPage(): ReactNode {
  const { handoffId = "" } = useParams<{ handoffId: string }>();
  const [params] = useSearchParams();
  const query = useQuery("handoff.get", { handoffId, revisionId: params.get("revision") ?? undefined });
  const open = query.data;
  const isPurged = hasCode(query.error, "not_found") && query.error.details?.purged;
  return (
    <HandoffContext value={open}>
      <Page title={open?.handoff.title ?? "Handoff"} actions={open && <Actions />}>
        {isPurged ? <Purged handoffId={handoffId} /> : <Loaded query={query}>{() => <Body />}</Loaded>}
      </Page>
    </HandoffContext>
  );
}

function Body(): ReactNode {
  const { handoff, revision, annotations } = useHandoff();
  const [params, setParams] = useSearchParams();
  const wanted = params.get("view") ?? "";
  const view = (Object.hasOwn(VIEWS, wanted) ? wanted : "record") as ViewName;
  const View = VIEWS[view];
  const counted = (label: string, count: number): string => (count > 0 ? `${label} ${count}` : label);
  const labels: Record<ViewName, string> = {
    record: "Record",
    files: counted("Files", revision.files.length),
    review: counted("Review", annotations.length),
    changes: "Changes",
    snapshot: "Snapshot",
    history: "History",
  };
  const show = (name: string, value: string): void =>
    setParams({ ...Object.fromEntries(params), [name]: value }, { replace: true });
  return (
    <>
      <div className="stack">
        <StatusCard
          onChoose={(revisionId) =>
            revisionId === handoff.headId ? setParams({ view }) : show("revision", revisionId)
          }
        />
        <Offer />
        {revision.redacted.length > 0 && (
          <Notice>An admin redacted {describeRedacted(revision.redacted)}. The rest is as it was signed.</Notice>
        )}
        <Choices label="View" options={labels} value={view} onChange={(next) => show("view", next)} />
      </div>
      <View key={revision.id} />
    </>
  );
}

function StatusCard({ onChoose }: { onChoose(revisionId: string): void }): ReactNode {
  const { handoff, revision } = useHandoff();
  const room = useRooms().find(({ id }) => id === handoff.roomId);
  const listed = useList("handoff.revisions", { handoffId: handoff.id }).data?.revisions ?? [];
  const revisions = listed.some(({ id }) => id === revision.id) ? listed : [revision, ...listed];
  return (
    <div className="card stack tight">
      <div className="row wrap">
        <StatusBadge handoff={handoff} />
        <span className="grow">
          <strong>{describeOwner(handoff)}</strong>
          <span className="muted">
            {" "}
            ·{" "}
            {room ? (
              <Link href={roomPath(room.id)}>{room.name}</Link>
            ) : handoff.roomId ? (
              "from a room that you are not in"
            ) : (
              "imported"
            )}
          </span>
        </span>
        <VerifiedMark />
      </div>
      <div className="row wrap">
        <select
          className="input handoff-revision"
          aria-label="Revision"
          value={revision.id}
          onChange={(event) => onChoose(event.target.value)}
        >
          {revisions.map(({ id, number }) => (
            <option key={id} value={id}>
              Revision {number}
              {id === handoff.headId ? " (latest)" : ""}
            </option>
          ))}
        </select>
        <span className="muted small">
          {describeOrigin(revision)} · {formatMoment(revision.createdAt)}
          {revision.note && ` · ${revision.note}`}
        </span>
        {revision.foreign && <Badge tone="attention">Foreign</Badge>}
      </div>
    </div>
  );
}

function VerifiedMark(): ReactNode {
  const client = useClient();
  const { handoff, revision } = useHandoff();
  const key = `verify ${handoff.headId} ${revision.redacted.length}`;
  const { data, error } = useLoad(key, () => client.call("handoff.verify", { handoffId: handoff.id }));
  if (!data) return <span className="hint">{error ? "Could not be checked" : "Checking…"}</span>;
  const isIntact = data.problems.length === 0;
  if (isIntact && revision.unsigned) {
    return (
      <span
        className="handoff-mark"
        data-tone="attention"
        title="It came as a bare record. Nothing shows who wrote it."
      >
        <ShieldQuestion /> Unsigned
      </span>
    );
  }
  return isIntact ? (
    <span
      className="handoff-mark"
      data-tone="good"
      title={`${plural(handoff.revisions - (data.unsigned?.length ?? 0), "revision")} signed by ${data.signers.join(", ")}`}
    >
      <ShieldCheck /> Verified
    </span>
  ) : (
    <span className="handoff-mark" data-tone="danger" role="alert">
      <ShieldAlert /> Does not verify: {data.problems.join(" ")}
    </span>
  );
}
