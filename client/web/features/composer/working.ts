import type { DeliverySummary, Message, RoomState } from "../../../sdk/index.ts";
import { hasOpenCard } from "../../state/room/open-work.ts";

export interface WorkingAgent {
  handle: string;
  /** Those whom it has asked, if it has no work of its own meanwhile. */
  awaits: string[];
  doing: "working" | "asking" | "queued" | "held" | "waiting";
  /** Whether a request of this person's is being served, which is what an interruption ends. */
  servesMe: boolean;
}

interface RoomFacts {
  me: string;
  agents: string[];
  work: DeliverySummary[];
  messages: Message[];
  waits: RoomState["waits"];
}

/** The agents that have a request open in a room, including those that only await others. */
export function workingAgents({ me, agents, work, messages, waits }: RoomFacts): WorkingAgent[] {
  // Nothing is known of a chain whose first message is not on screen, so it may be this person's.
  const mayBeMine = ({ chainId }: DeliverySummary): boolean =>
    (messages.find(({ id }) => id === chainId)?.author ?? me) === me;

  return agents.flatMap((handle) => {
    const own = work.filter(({ agent }) => agent === handle);
    const asked = work.filter(({ sender, kind }) => sender === handle && kind === "request");
    const people = waits.filter(({ agent }) => agent === handle).map(({ person }) => person);
    const awaited = [...new Set([...asked.map(({ agent }) => agent), ...people])];
    if (own.length + awaited.length === 0) return [];
    const has = (state: DeliverySummary["state"]): boolean => own.some((delivery) => delivery.state === state);
    const gathers = own.every(({ waitingFor }) => waitingFor === "gathering");
    const asks = own.some((delivery) => hasOpenCard(delivery, messages));
    const doing = has("processing")
      ? asks
        ? "asking"
        : "working"
      : gathers
        ? "waiting"
        : has("queued")
          ? "queued"
          : "held";
    const servesMe =
      own.some((delivery) => delivery.sender === me || (delivery.kind === "answer" && mayBeMine(delivery))) ||
      asked.some(mayBeMine) ||
      people.includes(me);
    return [{ handle, doing, servesMe, awaits: doing === "waiting" ? awaited : [] }];
  });
}
