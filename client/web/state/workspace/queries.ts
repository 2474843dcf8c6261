import {
  keepPreviousData,
  type QueryKey,
  skipToken,
  type UseQueryResult,
  useQuery as useCachedQuery,
} from "@tanstack/react-query";
import { SECOND_MS } from "../../../../shared/limits.ts";
import {
  type Client,
  hasCode,
  type Input,
  type OperationName,
  type Output,
  RoomcallError,
} from "../../../sdk/index.ts";
import { FIXED, READS, type ReadName, type ReadRule } from "./invalidation.ts";
import { callAll, type ListName } from "./pages.ts";
import { useClient } from "./workspace.ts";

const RETRY_MS = 5 * SECOND_MS;

/** A refusal stands until something changes. Any other failure may pass. */
function mayPass(error: unknown): boolean {
  return !(error instanceof RoomcallError) || hasCode(error, "unavailable", "rate_limited", "internal");
}

function read<Name extends ReadName>(client: Client, name: Name, input: Input<Name>): Promise<Output<Name>> {
  return client.call(name as OperationName, input) as Promise<Output<Name>>;
}

function useRead<Data>(
  queryKey: QueryKey,
  queryFn: (() => Promise<Data>) | typeof skipToken,
  rule: ReadRule,
  keepsPrevious = false,
): UseQueryResult<Data> {
  return useCachedQuery({
    queryKey,
    queryFn,
    ...(keepsPrevious && { placeholderData: keepPreviousData }),
    refetchInterval: ({ state }) => (state.error && mayPass(state.error) ? RETRY_MS : (rule.everyMs ?? false)),
    ...(rule === FIXED ? { staleTime: Infinity, gcTime: 0 } : { refetchOnMount: "always", refetchOnReconnect: false }),
  });
}

/** The answer to one read operation. It stays current by the operation's rule in `READS`. With no input, nothing is read. */
export function useQuery<Name extends ReadName>(
  name: Name,
  input: Input<Name> | undefined,
): UseQueryResult<Output<Name>> {
  const client = useClient();
  return useRead([name, input ?? {}], input ? () => read(client, name, input) : skipToken, READS[name]);
}

/** One page of a list that is drawn under the pages before it. It stays on screen while a change to those moves its cursor. */
export function usePage<Name extends ReadName & ListName>(
  name: Name,
  input: Input<Name>,
): UseQueryResult<Output<Name>> {
  const client = useClient();
  return useRead([name, input], () => read(client, name, input), READS[name], Boolean(input.cursor));
}

/** Every page of a list operation, as one answer. */
export function useList<Name extends ReadName & ListName>(
  name: Name,
  input: Input<Name> | undefined,
): UseQueryResult<Output<Name>> {
  const client = useClient();
  return useRead([name, input ?? {}, "all"], input ? () => callAll(client, name, input) : skipToken, READS[name]);
}

/** Loads something that never changes for as long as `key` stays the same, such as a file's content. */
export function useLoad<Data>(key: string, load: () => Promise<Data>): UseQueryResult<Data> {
  return useRead(["load", key], load, FIXED);
}
