import { type ReactNode, useState } from "react";
import { Button } from "./Button.tsx";
import { Loaded, type Query } from "./states.tsx";

interface PagedProps<Data> {
  query: Query<Data>;
  children(data: Data): ReactNode;
  /** Draws the page that starts at this cursor. */
  next(cursor: string): ReactNode;
}

/** One page of a list, and a button that adds the next. */
export function Paged<Data extends { nextCursor: string | null }>({
  query,
  children,
  next,
}: PagedProps<Data>): ReactNode {
  const [continued, setContinued] = useState(false);
  const cursor = query.data?.nextCursor;
  return (
    <>
      <Loaded query={query}>{children}</Loaded>
      {cursor && (continued ? next(cursor) : <Button onClick={() => setContinued(true)}>Show more</Button>)}
    </>
  );
}
