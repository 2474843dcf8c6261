import { type Reply, RoomcallError } from "../../../shared/errors.ts";
import type { Operation } from "../../../shared/operations/define.ts";
import { isOperationName, type OperationName, operations } from "../../../shared/operations/index.ts";
import { assertSmallEnough, parseCall } from "../../../shared/operations/parse.ts";
import { isSlowToParse, parseAhead } from "../../content/messages/names.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { noteCaller } from "../../kernel/store/pace.ts";
import { callerOf } from "../../turns/context/turn-token.ts";
import { audited } from "../../workspace/audit/record.ts";
import type { Call, Origin } from "../../workspace/identity/call.ts";
import { type Identity, notSignedIn } from "../../workspace/identity/credentials.ts";
import { storeAs } from "../../workspace/storage/use.ts";
import type { Handler } from "../handlers/handler.ts";
import { handlers } from "../handlers/index.ts";
import { type ActorCalls, openCallsOf } from "./open-calls.ts";
import { limitRate } from "./rate-limit.ts";
import { readList } from "./read-budget.ts";
import { oncePerKey } from "./receipts.ts";
import { storesContent } from "./storing.ts";

export function findOperation(name: unknown, transport: "socket" | "http"): OperationName {
  if (!isOperationName(name)) {
    const unknown = JSON.stringify(String(name).slice(0, 80));
    throw new RoomcallError("not_found", `There is no operation ${unknown}. /api/v1/openapi.json lists them all.`);
  }
  const { only }: Operation = operations[name];
  if (only && only !== transport) {
    throw new RoomcallError("invalid", `${name} works only over ${only === "http" ? "HTTP" : "Socket.IO"}.`);
  }
  return name;
}

/** What every transport does with a call: check who and how often, validate, and hand it to its subject. */
export async function perform(
  node: ServerNode,
  origin: Origin,
  name: OperationName,
  rawInput: unknown,
): Promise<object> {
  const operation: Operation = operations[name];
  const handler = handlers[name] as Handler<OperationName>;
  const bytes = assertSmallEnough(rawInput);
  if ("public" in handler) return handler.public(node, origin, parseCall(operation.input, rawInput ?? {}) as never);

  const { identity } = origin;
  if (!identity) throw notSignedIn();
  const { handle } = identity.actor;
  noteCaller(handle);
  const call = { node, origin, identity, name, rawInput, bytes };
  if (node.settings.rateLimit === "off") return handOver(call);
  await limitRate(node.bus, node.settings.rateLimit, handle, operation, bytes);
  return openCallsOf(node).run(handle, operation, bytes, (calls) => handOver(call, calls));
}

interface AdmittedCall {
  node: ServerNode;
  origin: Origin;
  identity: Identity;
  name: OperationName;
  rawInput: unknown;
  bytes: number;
}

/** `calls` is absent when the limits on an actor's calls are off. */
async function handOver(
  { node, origin, identity, name, rawInput, bytes }: AdmittedCall,
  calls?: ActorCalls,
): Promise<object> {
  const operation: Operation = operations[name];
  const handler = handlers[name] as Exclude<Handler<OperationName>, { public: unknown }>;
  const input = parseCall(operation.input, rawInput ?? {});
  const caller = await callerOf(node.store, identity, name, operation.effect === "read" ? input.during : undefined);

  if (operation.posts && isSlowToParse(input.text)) await parseAhead(caller.handle, input.text);
  const call = {
    identity,
    caller,
    operation: name,
    input,
    key: input.key as string | undefined,
    secret: operation.secret,
  };
  const write: Call["write"] = (plainWork) => {
    const work = operation.audit
      ? audited({ actor: caller.handle, action: name, address: origin.address }, operation.audit, input, plainWork)
      : plainWork;
    // Inside `oncePerKey`, so that a repeat gets its first result even when nothing more may be stored (LOG-3).
    const counted: typeof work = (tx) => {
      if (storesContent(name, input)) storeAs(tx, caller.handle, bytes);
      return work(tx);
    };
    const start = (): ReturnType<typeof work> => node.write(oncePerKey(call, counted));
    return calls ? calls.writes.run(start) : start();
  };
  if ("write" in handler) return write((tx) => handler.write(tx, caller, input as never));
  const run = (on: ServerNode, given: object): Promise<object> =>
    "read" in handler
      ? on.store.read<object>((db) => handler.read(db, caller, given as never))
      : handler.run({ node: on, caller, identity, origin, write }, given as never);
  // A read that waits for something, or changes what its socket is pushed, must not queue behind others.
  if (operation.effect === "write" || operation.only === "socket" || "waitMs" in input) return run(node, input);
  const read = (noteLoaded?: (bytes: number) => void): Promise<object> =>
    typeof input.limit === "number"
      ? readList(node, input.limit, (metered, limit) => run(metered, { ...input, limit }), noteLoaded)
      : run(node, input);
  return calls ? calls.read(origin, "limit" in input, read) : read();
}

/** Turns whatever was thrown into an answer. The log gets the cause of a fault; the caller never does. */
export function toRefusal(node: ServerNode, error: unknown, operation?: string): Extract<Reply, { ok: false }> {
  if (error instanceof RoomcallError) {
    node.logger.debug({ operation, code: error.code }, "refused");
    return { ok: false, error: error.toJSON() };
  }
  node.logger.error({ err: error, operation }, "a call failed");
  return { ok: false, error: { code: "internal", message: "The server failed at this call. Its log says why." } };
}
