import { type Reply, RoomcallError } from "../../../../shared/errors.ts";

/** Calls one of the few routes that work by cookies, and so are not operations. */
export async function postToRoute<Data extends object>(path: string, body: object): Promise<Data> {
  const reply: Reply<Data> = await fetch(path, { method: "POST", body: JSON.stringify(body) })
    .then((response) => response.json())
    .catch(() => Promise.reject(new Error("The server is not answering. Try again.")));
  if (!reply.ok) throw RoomcallError.from(reply.error);
  return reply.data;
}
