import { MINUTE_MS, SECOND_MS } from "../../../../shared/limits.ts";
import type { ChangedSubject } from "../../../../shared/pushes.ts";
import type { Client, OperationName, RoomEvent } from "../../../sdk/index.ts";
import { Signal } from "../../store/store.ts";

// Which reads go out of date, and when. Pushes, room events and the page's own writes each change some subjects, and
// each read follows some subjects.

export type Subject =
  | ChangedSubject
  | "deliveries"
  | "erasures"
  | "files"
  | "handoffs"
  | "inbox"
  | "members"
  | "membership"
  | "messages"
  | "posts";

export interface Change {
  subject: Subject;
  /** A read whose input has another value in one of these fields is about something else. */
  ids?: Record<string, string | undefined>;
}

export interface ReadRule {
  follows: readonly Subject[];
  /** Also read this often while it is on screen. */
  everyMs?: number;
  /** The least time between two readings, if it is costly and follows something that a busy room changes all the time. */
  pauseMs?: number;
}

/** A push between nodes can be lost, so what depends on one is also read now and then. */
const pushed = (...follows: Subject[]): ReadRule => ({ follows, everyMs: MINUTE_MS });
/** For figures that move with every message or turn, where a push would cost each of those. */
const polled = (seconds: number, ...follows: Subject[]): ReadRule => ({ follows, everyMs: seconds * SECOND_MS });

/** Read when a view opens, and then left as it is. */
export const FIXED: ReadRule = { follows: [] };
const HANDOFF = pushed("handoffs", "membership", "members");
// A person's teams and a room's members decide which Memories are listed.
const MEMORY = pushed("memories", "membership", "members", "actors");

export const READS = {
  "activity.list": { follows: ["erasures"] },
  "actor.list": pushed("actors", "members"),
  "agent.stats": polled(15, "actors"),
  "allowance.list": pushed("allowances", "membership", "actors"),
  "audit.list": pushed("audit", "actors"),
  "chain.get": pushed("deliveries", "membership"),
  "connection.list": pushed("credentials"),
  "context.get": { follows: ["erasures", "memories", "membership"] },
  "delivery.get": pushed("deliveries", "membership", "members", "messages"),
  "endpoint.get": pushed("credentials", "actors"),
  "file.list": { follows: ["files"] },
  "file.read": { follows: ["files", "membership"] },
  "handoff.annotations": HANDOFF,
  "handoff.audit": HANDOFF,
  "handoff.compare": HANDOFF,
  "handoff.draft": FIXED,
  "handoff.get": HANDOFF,
  "handoff.getRetention": pushed("audit"),
  "handoff.list": HANDOFF,
  "handoff.readFile": HANDOFF,
  "handoff.revisions": HANDOFF,
  "handoff.signer": FIXED,
  "handoff.snapshot": HANDOFF,
  "inbox.list": pushed("inbox"),
  "invitation.list": pushed("invitations", "audit", "actors"),
  "memory.get": MEMORY,
  "memory.history": MEMORY,
  "memory.list": MEMORY,
  "memory.namespaces": MEMORY,
  "memory.search": MEMORY,
  "message.get": { follows: ["messages", "membership"] },
  "message.search": { follows: ["posts", "messages", "membership"], pauseMs: 3 * SECOND_MS },
  "notification.list": pushed("notifications", "membership"),
  "recall.status": polled(3),
  "room.browse": pushed("rooms", "membership", "actors"),
  "room.list": pushed("archive", "membership"),
  "room.listAll": polled(30, "rooms", "audit", "actors"),
  "schedule.list": pushed("automations", "members"),
  "schedule.preview": FIXED,
  "server.get": FIXED,
  "sso.get": pushed("credentials"),
  "storage.get": polled(15, "audit"),
  "team.list": pushed("actors"),
  "token.list": pushed("credentials", "actors"),
  "transfer.stats": polled(15),
  "webhook.calls": polled(3, "automations"),
  "webhook.list": pushed("automations", "members"),
} satisfies { [Name in OperationName]?: ReadRule };

export type ReadName = keyof typeof READS;

/** A write that is refused counts too, since the usual cause is a screen that was out of date. */
const WRITES: [Subject, RegExp][] = [
  ["actors", /^(actor|team)\.(create|update|rename)$/],
  ["allowances", /^(allowance\.revoke|delivery\.allow)$/],
  ["audit", /^(handoff\.setRetention|storage\.setAllowance)$/],
  ["automations", /^(schedule|webhook)\.(create\w*|update|rotate|delete)$/],
  ["credentials", /^(token\.(create|revoke)|endpoint\.(set|remove)|password\.change|sso\.unlink)$/],
  ["files", /^(file|message)\.delete$/],
  ["handoffs", /^handoff\.(create|continue|accept|decline|offer|withdraw|complete|grant|revoke)$/],
  ["handoffs", /^handoff\.(annotate|resolve|archive|redact|purge)$/],
  ["inbox", /^(delivery\.(allow|refuse|retry)|chain\.(resume|stop)|question\.answer|actor\.update)$/],
  ["inbox", /^(inbox\.dismiss|handoff\.(accept|decline|dismiss))$/],
  ["invitations", /^invitation\.(create|revoke)$/],
  ["memories", /^memory\.(save|update|pin|forget|setRetention)$/],
  ["notifications", /^(notification\.(add\w+|rotate\w*|confirm|update|test|remove|mute)|password\.change)$/],
  ["rooms", /^room\.(create|update|join|delete|assignOwner)$/],
];

function changesOfEvent(roomId: string, event: RoomEvent): Change[] {
  const about = (ids: Change["ids"], ...subjects: (Subject | false)[]): Change[] =>
    subjects.filter((subject) => subject !== false).map((subject) => ({ subject, ids: { roomId, ...ids } }));
  const erasure = /\.(deleted|forgotten)$/.test(event.type) && "erasures";
  if (event.type === "message.posted") return about({}, "posts", Boolean(event.message.files) && "files");
  if ("message" in event) return about({ messageId: event.message.id }, "messages", "files", erasure);
  if ("activity" in event) return about({ deliveryId: event.activity.deliveryId }, erasure);
  if ("memory" in event) return about({ memoryId: event.memory.id }, "memories", erasure);
  if ("member" in event) return about({}, "members");
  if (!("delivery" in event)) return [];
  const { id: deliveryId, chainId, state } = event.delivery;
  return about({ deliveryId, chainId }, "deliveries", state === "held" && "inbox");
}

/** Gives a signal of every change that this page hears of or makes. */
export function watchChanges(client: Client, events: Signal<[roomId: string, events: RoomEvent[]]>): Signal<[Change]> {
  const changes = new Signal<[Change]>();
  client.on("changed", ({ subject, roomId }) => changes.emit({ subject, ids: { roomId } }));
  client.on("handoff", ({ handoffId }) => changes.emit({ subject: "handoffs", ids: { handoffId } }));
  client.on("membership", ({ roomId }) => changes.emit({ subject: "membership", ids: { roomId } }));
  client.on("inbox", () => changes.emit({ subject: "inbox" }));
  client.onCallEnd((name) => {
    for (const [subject, names] of WRITES) if (names.test(name)) changes.emit({ subject });
  });
  events.subscribe((roomId, batch) => {
    for (const change of batch.flatMap((event) => changesOfEvent(roomId, event))) changes.emit(change);
  });
  return changes;
}

export function isAffected(name: ReadName, input: Record<string, unknown>, { subject, ids = {} }: Change): boolean {
  const { follows }: ReadRule = READS[name];
  const differs = ([field, id]: [string, unknown]): boolean => Boolean(id && input[field] && input[field] !== id);
  return follows.includes(subject) && !Object.entries(ids).some(differs);
}
