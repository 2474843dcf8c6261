import type { Actor } from "../../../shared/entities/actor.ts";
import type { Turn } from "../../../shared/entities/turn.ts";
import { RoomcallError } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import { SECOND_MS } from "../../../shared/limits.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { ServerNode } from "../../kernel/node.ts";
import type { Call, Peer } from "../../workspace/identity/call.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import type { Identity } from "../../workspace/identity/credentials.ts";
import { markListening } from "../../workspace/identity/listening.ts";
import { type DeliveryRow, toStored } from "../deliveries/rows.ts";
import { dispatcherOf } from "./dispatcher.ts";
import type { Worker } from "./worker.ts";

/** An agent that polls still shows as listening between two calls. */
const POLL_GAP_MS = 10 * SECOND_MS;

const listeners = new WeakMap<Peer, Worker>();

function assertAgent(caller: Caller): void {
  if (caller.kind !== "agent") throw new RoomcallError("forbidden", "Only an agent takes turns. Use an agent's token.");
}

type Terms = Pick<Worker, "leaseMs" | "context" | "batch" | "gatherMs">;

function termsOf({ leaseMs, context, batch, gatherMs }: Terms): Terms {
  return { leaseMs, context, batch, gatherMs: batch ? gatherMs : 0 };
}

export async function listen(
  { node, caller, identity, origin }: Call,
  input: Parsed<"delivery.listen">,
): Promise<Output<"delivery.listen">> {
  assertAgent(caller);
  const peer = origin.peer as Peer;
  const terms = { slots: input.concurrency, ...termsOf(input) };
  let worker = listeners.get(peer);
  if (!worker) {
    const running = input.worker && input.running ? await resume(node, caller, input.worker, input.running) : new Map();
    worker =
      listeners.get(peer) ?? attach(node, peer, identity, { ...terms, name: input.worker ?? newId("socket"), running });
  }
  if (!peer.closed) await dispatcherOf(node).add(Object.assign(worker, terms));
  return {};
}

function attach(
  node: ServerNode,
  peer: Peer,
  identity: Identity,
  terms: Terms & Pick<Worker, "name" | "slots" | "running">,
): Worker {
  const worker: Worker = {
    ...terms,
    agent: peer.handle,
    reserved: 0,
    take: (payload) => peer.push({ name: "turn", payload }),
    cancel: (payload) => peer.push({ name: "cancel", payload }),
    probe: (onHeard) => peer.probe(onHeard),
  };
  listeners.set(peer, worker);
  const leave = markListening(node.bus, identity);
  peer.onClose(() => {
    dispatcherOf(node).remove(worker);
    leave();
  });
  return worker;
}

/** Finds the attempts of a worker that has reconnected. One that never reached it is released, not left to its lease. */
async function resume(
  node: ServerNode,
  agent: Actor,
  name: string,
  claimed: { deliveryId: string; attempt: number }[],
): Promise<Map<string, number>> {
  for (const old of dispatcherOf(node).workersOf(agent.handle)) if (old.name === name) dispatcherOf(node).remove(old);
  const sql = "SELECT * FROM deliveries WHERE agent = $1 AND state = 'processing' AND ended_at IS NULL";
  const running = new Map<string, number>();
  for (const row of await node.store.read((db) => db.all<DeliveryRow>(sql, agent.handle))) {
    const { id, status } = toStored(row);
    const { lastAttempt } = status;
    if (lastAttempt?.worker !== name) continue;
    const { number } = lastAttempt;
    if (claimed.some(({ deliveryId, attempt }) => deliveryId === id && attempt === number)) running.set(id, number);
    else await dispatcherOf(node).release(id, number);
  }
  return running;
}

export async function takeNext(
  { node, caller, identity, origin }: Call,
  input: Parsed<"delivery.next">,
): Promise<Output<"delivery.next">> {
  assertAgent(caller);
  const { signal } = origin;
  signal.throwIfAborted();
  const leave = markListening(node.bus, identity, POLL_GAP_MS);
  const over = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let outOfTime = false;

  const turn = await new Promise<Turn | null>((resolve, reject) => {
    // Remove the worker at once, or a claim could start for a call that has already been answered.
    const finish = (settle: () => void): void => {
      dispatcherOf(node).remove(worker);
      settle();
    };
    const worker: Worker = {
      agent: caller.handle,
      name: input.worker ?? "poll",
      ...termsOf(input),
      slots: 1,
      reserved: 0,
      running: new Map(),
      take: (taken) => finish(() => resolve(taken)),
      idle: () => outOfTime && finish(() => resolve(null)),
      fail: (error) => finish(() => reject(error)),
    };
    const startWaiting = (): void => {
      if (over.signal.aborted) return;
      timer = setTimeout(() => {
        outOfTime = true;
        if (worker.reserved === 0) worker.idle?.();
      }, input.waitMs);
    };
    signal.addEventListener("abort", () => finish(() => reject(signal.reason)), { signal: over.signal });
    dispatcherOf(node)
      .add(worker)
      .then(startWaiting, (error: unknown) => finish(() => reject(error)));
  }).finally(() => {
    clearTimeout(timer);
    over.abort();
    leave();
  });
  return { turn };
}
