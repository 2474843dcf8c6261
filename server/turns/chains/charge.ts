import { ChainHold } from "../../../shared/entities/delivery.ts";
import type { Hold, Message } from "../../../shared/entities/message.ts";
import type { RoomLimits } from "../../../shared/entities/room.ts";
import { listHandles } from "../../../shared/handles.ts";
import { HOUR_MS } from "../../../shared/limits.ts";
import { formatUsd, hasReached } from "../../../shared/money.ts";
import { addNotice } from "../../content/messages/add.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { lockedRooms } from "../../workspace/rooms/lock.ts";
import { readRoom } from "../../workspace/rooms/roster.ts";
import type { PlannedDelivery } from "../deliveries/create.ts";
import { lockChain, saveChain } from "./chains.ts";
import { readChainCost } from "./cost.ts";
import { readHeldCalls, webhookIdOf } from "./held-calls.ts";
import { spend } from "./spending.ts";

function times(count: number): string {
  return count === 1 ? "once" : `${count} times`;
}

const REASONS: Record<Exclude<ChainHold, "stopped">, (limit: number) => string> = {
  maxDepth: (limit) => `requests in this chain are nested more than ${limit} deep`,
  maxExchanges: (limit) => `one agent has asked another more than ${times(limit)} in this chain`,
  maxRepeats: (limit) => `one agent has sent another the same request more than ${times(limit)}`,
  maxChainDeliveries: (limit) => `agents have woken each other more than ${times(limit)} in this chain`,
  maxChainCostUsd: (limit) => `this chain has used its budget of ${formatUsd(limit)}`,
  maxAgentWakesPerHour: (limit) => `agents have woken each other more than ${times(limit)} in this room within an hour`,
};

/** Counts an agent's message against its chain and its room. Past a limit, gives the reason to hold its deliveries. */
export async function chargeChain(
  tx: Transaction,
  room: LockedRoom,
  message: Message,
  plans: PlannedDelivery[],
): Promise<ChainHold | null> {
  const chain = await lockChain(tx, (plans[0] as PlannedDelivery).chainId);
  const firstRoom = lockedRooms(tx).get(chain.roomId) ?? (await readRoom(tx, chain.roomId)) ?? room;
  const limits = { ...firstRoom.details.limits, maxAgentWakesPerHour: room.details.limits.maxAgentWakesPerHour };

  const poster = plans[0]?.byRecency ? (message.author as string) : undefined;
  const budgetUsd = limits.maxChainCostUsd;
  const isOverBudget =
    budgetUsd && hasReached((await readChainCost(tx, chain.id)) - (chain.spent.costBaseUsd ?? 0), budgetUsd);
  const barred = chain.stopped ? "stopped" : isOverBudget && "maxChainCostUsd";
  const spent = barred || spend(chain.spent, limits, message, plans);
  if (typeof spent === "object" && (await takeRoomWakes(tx, room, plans.length))) {
    saveChain(tx, { ...chain, spent: { ...spent, poster: poster ?? spent.poster } });
    return null;
  }
  const reason = typeof spent === "object" ? "maxAgentWakesPerHour" : spent;
  const webhookId = reason === "maxAgentWakesPerHour" && webhookIdOf(message);
  if (webhookId && (await readHeldCalls(tx, room.id, webhookId, 1)).length > 0) return reason;
  // LOOP-3: one notice, however much more is held before someone acts on it.
  const sql = "SELECT 1 FROM deliveries WHERE chain_id = $1 AND room_id = $2 AND held_for = ANY($3) LIMIT 1";
  if (!(await tx.get(sql, chain.id, room.id, ChainHold.options))) {
    const hold: Hold = { reason };
    if (reason !== "stopped" && (reason === "maxAgentWakesPerHour" || chain.roomId === room.id))
      hold.limit = limits[reason] as number;
    // The delivery that passes the chain's total may as well be an answer to such a post as the post itself.
    const cure = reason === "maxChainDeliveries" ? (poster ?? chain.spent.poster) : poster;
    if (cure && room.members.has(cure) && reason !== "maxAgentWakesPerHour") hold.startsChains = cure;
    const text = describeHold(hold, limits, message, plans);
    addNotice(tx, room, text, { chainId: chain.id, replyTo: message.id, extras: { hold } });
  }
  return reason;
}

/** The hour starts with the first wake after the last one ended. */
export async function takeRoomWakes(tx: Transaction, room: LockedRoom, count: number): Promise<boolean> {
  const sql = "SELECT since, wakes FROM room_wakes WHERE room_id = $1 AND since > $2";
  const hour = (await tx.get<{ since: number; wakes: number }>(sql, room.id, tx.now - HOUR_MS)) ?? {
    since: tx.now,
    wakes: 0,
  };
  if (hour.wakes + count > room.details.limits.maxAgentWakesPerHour) return false;
  tx.run(
    "INSERT INTO room_wakes (room_id, since, wakes) VALUES ($1, $2, $3) ON CONFLICT (room_id) DO UPDATE SET since = $2, wakes = $3",
    room.id,
    hour.since,
    hour.wakes + count,
  );
  return true;
}

function describeHold(hold: Hold, limits: RoomLimits, message: Message, plans: PlannedDelivery[]): string {
  const { reason, startsChains } = hold;
  const what =
    message.author === null
      ? message.source
        ? `${message.source.type}'s message`
        : "notice"
      : `message from @${message.author}`;
  const held = `The ${what} to ${listHandles(plans.map(({ agent }) => agent))} is held`;
  const cure = startsChains
    ? ` If each post of @${startsChains} is a new job, as a scheduler's is, an admin can have each start a new chain (startsChains).`
    : "";
  if (reason === "stopped")
    return `${held}: its chain was stopped. A person here can resume the chain, or stop it again.${cure}`;
  if (reason === "maxAgentWakesPerHour" && webhookIdOf(message)) {
    const later =
      "Its later calls past the limit are held with no further notice, and resuming this one resumes them too.";
    return `${held}: agents have been woken ${times(limits[reason])} in this room within an hour (${reason}). ${later}`;
  }
  const remedy = "A person here can resume the chain with a fresh allowance, or stop it.";
  return `${held}: ${REASONS[reason](limits[reason] as number)} (${reason}). ${remedy}${cure}`;
}
