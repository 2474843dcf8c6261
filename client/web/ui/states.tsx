import { CloudAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useOnline } from "../store/online.ts";
import { Button } from "./Button.tsx";
import { describeError } from "./refusals.ts";

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  /** What to do next. */
  children: ReactNode;
  actions?: ReactNode;
}

export function EmptyState({ icon: Icon, title, children, actions }: EmptyStateProps): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      <p className="muted">{children}</p>
      {actions && <div className="row wrap">{actions}</div>}
    </div>
  );
}

export function Loading({ children = "Loading…" }: { children?: ReactNode }): ReactNode {
  const online = useOnline();
  return (
    <p className="loading row muted small" role="status">
      <LoaderCircle className="spin" />
      {online ? children : "This loads when the connection is back."}
    </p>
  );
}

export function Failure({ error, retry }: { error: unknown; retry(): void }): ReactNode {
  return (
    <EmptyState icon={CloudAlert} title="That did not load" actions={<Button onClick={retry}>Try again</Button>}>
      {describeError(error)}
    </EmptyState>
  );
}

/** As much of a TanStack Query result as a view needs. */
export interface Query<Data> {
  data: Data | undefined;
  error: unknown;
  refetch(): unknown;
}

/** Shows a query's data once it has any, and until then its progress or its error. */
export function Loaded<Data>({ query, children }: { query: Query<Data>; children(data: Data): ReactNode }): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} retry={() => query.refetch()} /> : <Loading />;
}
