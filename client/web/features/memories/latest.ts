import type { Client, Memory } from "../../../sdk/index.ts";
import { useQuery } from "../../state/workspace/queries.ts";

/** A Memory as it is now, for a form that stands open. */
export function useLatest<Given extends Memory | undefined>(memory: Given): Memory | Given {
  const latest = useQuery("memory.get", memory && { memoryId: memory.id }).data?.memory;
  return latest && memory && latest.version >= memory.version ? latest : memory;
}

/** A Memory as it is now or, if it has been replaced, the one that stands in its place. */
export async function readCurrent(client: Client, memoryId: string): Promise<Memory> {
  const { memory } = await client.call("memory.get", { memoryId });
  return memory.supersededBy === null ? memory : readCurrent(client, memory.supersededBy);
}
