import type { AuditEntry } from "../../../../shared/entities/audit.ts";
import { describeBytes } from "../../../../shared/limits.ts";
import { capitalise, fieldWords } from "../../ui/field-words.ts";
import { formatDuration } from "../../ui/time.ts";

/** What each recorded action did. "@" stands for whomever it was done to. */
export const ACTIONS: Record<string, string> = {
  "actor.create": "created @",
  "actor.update": "changed @",
  "agent.reset": "had @ start afresh",
  "agent.stop": "stopped @",
  "allowance.revoke": "withdrew a room's standing permission to use an agent",
  "chain.resume": "resumed a chain",
  "chain.stop": "stopped a chain",
  "connection.create": "connected a host as @",
  "connection.reused": "had a host disconnected, because its code or token was used twice",
  "connection.revoke": "disconnected a host",
  "delivery.allow": "allowed held work",
  "delivery.refuse": "refused held work",
  "endpoint.remove": "removed the URL of @",
  "endpoint.rotate": "rotated the signing secret of @",
  "endpoint.set": "set the URL of @",
  "handoff.purge": "purged a handoff",
  "handoff.redact": "redacted part of a handoff",
  "handoff.setRetention": "set how long handoffs are kept",
  "invitation.accept": "used a one-time link",
  "invitation.create": "made a one-time link",
  "invitation.revoke": "revoked a one-time link",
  "login.approve": "approved a terminal's sign-in",
  "notification.addMail": "added a mail address for notifications",
  "notification.addPush": "added a browser for notifications",
  "notification.addUrl": "added a URL for notifications",
  "notification.remove": "removed a way to be notified",
  "notification.rotate": "rotated the signing secret of their notifications",
  "notification.rotatePushKey": "replaced the server's push key",
  "password.change": "changed their password",
  "password.requestReset": "had a password link requested for them",
  "room.assignOwner": "made @ an owner of a room",
  "room.delete": "deleted a room",
  "room.removeMember": "removed @ from a room",
  "room.setRole": "changed the role of @",
  "room.update": "changed a room",
  "session.signIn": "signed in",
  "sso.link": "linked their account to the sign-in provider",
  "sso.refused": "was turned away after signing in at the provider",
  "sso.unlink": "unlinked their account from the sign-in provider",
  "storage.setAllowance": "set the storage allowance of @",
  "team.create": "created a team",
  "team.rename": "renamed a team",
  "token.create": "made a token for @",
  "token.revoke": "revoked a token or session",
  "webhook.createIncoming": "created an incoming webhook",
  "webhook.createOutgoing": "created an outgoing webhook",
  "webhook.delete": "deleted a webhook",
  "webhook.rotate": "rotated a webhook's secret",
  "webhook.update": "changed a webhook",
};

/** The settings whose own names do not say what they are. */
const LABELS: Record<string, string> = {
  access: "Open to",
  agentsMayMentionAll: "Agents may mention @all",
  bytesPerDay: "Daily allowance",
  email: "Mail address",
  handle: "For",
  maxAgentWakesPerHour: "Wakes an hour",
  maxAttempts: "Attempts",
  maxChainCostUsd: "Chain budget in US dollars",
  maxChainDeliveries: "Chain size",
  maxCostUsdPerDay: "Budget a day in US dollars",
  maxDepth: "Depth",
  maxExchanges: "Exchanges",
  maxRepeats: "Repeats",
  maxTurnMs: "Longest turn",
  maxTurnsPerDay: "Most turns a day",
  retentionDays: "Days to keep messages",
  revokeOthers: "Ends its other tokens",
  startsChains: "Each post starts a new chain",
};

/** Each value with its path, such as "limits.maxDepth". */
export function flatten(details: object, prefix = ""): [path: string, value: unknown][] {
  return Object.entries(details).flatMap(([name, value]) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? flatten(value, `${prefix}${name}.`)
      : [[prefix + name, value]],
  );
}

/** An audit entry for a person: what was done, and what it set. Ids are left out, except that the room is named. */
export function describeEntry(
  { actor, action, details: { roomId, ...details } }: Pick<AuditEntry, "actor" | "action" | "details">,
  nameOfRoom: (roomId: string) => string | undefined,
): { did: string; facts: string[] } {
  const phrase = ACTIONS[action] ?? `ran “${action}”`;
  const facts = flatten(details)
    .filter(([path]) => !path.endsWith("Id") && !(path === "handle" && phrase.includes("@")))
    .map(([path, value]) => {
      const field = path.replace(/^(limits|settings)\./, "");
      return `${LABELS[field] ?? capitalise(fieldWords(field))}: ${describeValue(field, value)}`;
    });
  if (typeof roomId === "string") facts.unshift(`Room: ${nameOfRoom(roomId) ?? roomId}`);
  return { did: phrase.replace("@", () => `@${details.handle ?? actor}`), facts };
}

function describeValue(field: string, value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number" && field.endsWith("Ms")) return formatDuration(value);
  if (typeof value === "number" && field.startsWith("bytes")) return describeBytes(value);
  return field === "handle" ? `@${value}` : [value ?? []].flat().join(", ") || "none";
}
