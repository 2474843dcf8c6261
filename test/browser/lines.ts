import type { Client } from "../../client/sdk/index.ts";

/** Posts "line 1", "line 2"… in order, and gives the messages. */
export async function postLines(author: Client, roomId: string, from: number, to: number) {
  const numbers = Array.from({ length: to - from + 1 }, (_, index) => from + index);
  const posted = await Promise.all(numbers.map((n) => author.call("message.post", { roomId, text: `line ${n}` })));
  return posted.map(({ message }) => message);
}
