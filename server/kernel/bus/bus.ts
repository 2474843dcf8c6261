import type { AttemptOutcome } from "../../../shared/entities/delivery.ts";
import type { RoomEvent } from "../../../shared/events.ts";
import type { ChangedSubject, Push } from "../../../shared/pushes.ts";

/** The people who match any of these. */
export interface Audience {
  everyone?: boolean;
  admins?: boolean;
  teams?: string[];
  handles?: string[];
}

/** Hints that something changed in the store. Any may be lost: periodic checks find what they would have said. */
export type Signal =
  /** `events` spares a node a read. Large ones do not travel to other nodes. */
  | { type: "room"; roomId: string; seq: number; events?: RoomEvent[] }
  /** With no room: anywhere. */
  | { type: "work"; agent: string; roomId?: string }
  | {
      type: "attemptEnded";
      agent: string;
      deliveryId: string;
      attempt: number;
      outcome: AttemptOutcome;
      interruption?: AttemptOutcome;
    }
  /** Wakes the calls that wait for this id, such as an ask for its answer. */
  | { type: "wake"; id: string }
  /** A client has given up the call with this id, in a request that may have reached another node. */
  | { type: "callCancelled"; id: string }
  /** An agent's URL was set, changed or removed. */
  | { type: "endpoints" }
  | { type: "actor"; handle: string; revoked: string[] }
  | { type: "changed"; subject: ChangedSubject; audience: Audience }
  | { type: "pushToActor"; handle: string; push: Push }
  | { type: "pushToRoom"; roomId: string; push: Push };

export type SignalOf<Type extends Signal["type"]> = Extract<Signal, { type: Type }>;

export interface Rate {
  perSecond: number;
  burst: number;
}

/** What nodes share besides the store. None of it needs to survive. */
export interface Bus {
  /** Whether signals reach other nodes just now. */
  readonly shared: boolean;
  /** Reaches this node's listeners before it returns. */
  publish(signal: Signal): void;
  on<Type extends Signal["type"]>(type: Type, listener: (signal: SignalOf<Type>) => void): void;
  /** Marks an actor as present until the returned function is called, and for `lingerMs` after that. */
  markPresent(handle: string, lingerMs?: number): () => void;
  /** Which of these actors are present on any node. */
  present(handles: readonly string[]): Promise<Set<string>>;
  /** Takes one from a key's allowance. Gives 0, or the milliseconds to wait when there is none left. */
  spend(key: string, rate: Rate): number | Promise<number>;
  close(): Promise<void>;
}
