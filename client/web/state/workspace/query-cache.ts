import { onlineManager, type Query, QueryCache, QueryClient } from "@tanstack/react-query";
import { SECOND_MS } from "../../../../shared/limits.ts";
import { type Client, hasCode } from "../../../sdk/index.ts";
import { coalesce } from "../../store/coalesce.ts";
import type { Signal } from "../../store/store.ts";
import { type Change, FIXED, isAffected, READS, type ReadName, type ReadRule } from "./invalidation.ts";

const PAUSE_MS = SECOND_MS / 2;

/** The cache of one signed-in person's reads. It is emptied when their client closes. */
export function createQueryClient(client: Client, changes: Signal<[Change]>): QueryClient {
  const queryCache = new QueryCache({
    // What was read before access ended must not stay on the page.
    onError: (error, query) => hasCode(error, "not_found", "forbidden") && query.setState({ data: undefined }),
  });
  const queries = new QueryClient({
    queryCache,
    // The client already repeats a call while the server is away or busy.
    defaultOptions: { queries: { retry: false, staleTime: 30 * SECOND_MS } },
  });
  const refreshers = new WeakMap<Query, () => Promise<void>>();

  function invalidate(isStale: (name: ReadName, input: Record<string, unknown>) => boolean): void {
    for (const query of queryCache.getAll()) {
      const [name, input] = query.queryKey as [ReadName, Record<string, unknown>];
      if (!Object.hasOwn(READS, name) || !isStale(name, input)) continue;
      // Kept, it would be drawn when its view next opens, though it may since have been erased or closed to the person.
      if (query.getObserversCount() === 0) queryCache.remove(query);
      else refresh(query, READS[name]);
    }
  }

  /** However often it is asked, one read runs at a time, with a pause after it, and the last starts after the change. */
  function refresh(query: Query, { pauseMs = PAUSE_MS }: ReadRule): void {
    const paced =
      refreshers.get(query) ??
      coalesce(async () => {
        // TanStack Query would take a first read that is on its way for the fresh one, though it may predate the change.
        await query.promise?.catch(() => {});
        if (query.getObserversCount() === 0) return queryCache.remove(query);
        // A hidden tab reads what is stale when it is shown again.
        const refetchType = document.hidden ? "none" : "active";
        await queries.invalidateQueries({ queryKey: query.queryKey, exact: true, refetchType });
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
      });
    refreshers.set(query, paced);
    void paced();
  }

  changes.subscribe((change) => invalidate((name, input) => isAffected(name, input, change)));
  // Reads wait for the socket. The browser's own idea of being online says nothing of a server on this machine.
  onlineManager.setEventListener(() => undefined);
  onlineManager.setOnline(client.state === "connected");
  client.onState((state) => {
    if (state === "closed") queries.clear();
    onlineManager.setOnline(state !== "connecting");
    if (state === "connected") invalidate((name) => READS[name] !== FIXED);
  });
  return queries;
}
