import { pendingDeactivationFact } from "../../features/accounts/deactivate.ts";
import { newStamp } from "../../workspace/rooms/roster.ts";
import type { Database } from "./database.ts";

// ACC-9: a restore must not give back access that was revoked after the backup. These queries must work on every schema
// version, since neither the backup nor the store that it replaces has been migrated.

interface ActorAccess {
  createdAt: number;
  changedAt: number;
  active: boolean;
  admin: boolean;
  passwordHash: string | null;
}

/** The actors, credentials and invitations of a store. */
export interface AccessList {
  actors: Map<string, ActorAccess>;
  credentials: Map<string, { handle: string; createdAt: number }>;
  invitationIds: Set<string>;
  /** What gives each working webhook its access. Absent for a schema that has no webhooks. */
  webhookKeys: Map<string, string> | undefined;
  /** The notification channels that send anything. Absent for a schema that has none. */
  channelIds: Set<string> | undefined;
  /** By handle: the issuer and subject of the account that signs the person in. */
  ssoAccounts: Map<string, string>;
}

export async function readAccessList(database: Database): Promise<AccessList> {
  const actors = await database.query(
    "SELECT handle, created_at, changed_at, active, admin, password_hash FROM actors",
  );
  const credentials = await database.query("SELECT id, handle, created_at FROM credentials");
  const invitations = await database.query("SELECT id FROM invitations");
  const hasLinks = await database.has("sso_links");
  const links = hasLinks ? await database.query("SELECT handle, issuer, subject FROM sso_links") : [];
  return {
    actors: new Map(
      actors.map(([handle, createdAt, changedAt, active, admin, passwordHash]) => [
        String(handle),
        {
          createdAt: Number(createdAt),
          changedAt: Number(changedAt),
          active: active === 1,
          admin: admin === 1,
          passwordHash: passwordHash as string | null,
        },
      ]),
    ),
    credentials: new Map(
      credentials.map(([id, handle, createdAt]) => [
        String(id),
        { handle: String(handle), createdAt: Number(createdAt) },
      ]),
    ),
    webhookKeys: await readWebhookKeys(database),
    channelIds: await readChannelIds(database),
    invitationIds: new Set(invitations.map(([id]) => String(id))),
    ssoAccounts: new Map(links.map(([handle, ...account]) => [String(handle), JSON.stringify(account)])),
  };
}

async function readWebhookKeys(database: Database): Promise<AccessList["webhookKeys"]> {
  if (!(await database.has("webhooks"))) return undefined;
  const rows = await database.query("SELECT id, token_hash, secret, url FROM webhooks WHERE revoked = 0");
  return new Map(rows.map(([id, ...key]) => [String(id), JSON.stringify(key)]));
}

async function readChannelIds(database: Database): Promise<AccessList["channelIds"]> {
  if (!(await database.has("notification_channels"))) return undefined;
  const rows = await database.query(
    "SELECT id FROM notification_channels WHERE due_at IS NOT NULL OR resets_password = 1",
  );
  return new Set(rows.map(([id]) => String(id)));
}

/** The backup may hold a webhook or a schedule that was set up with a password which has since been replaced. */
async function turnOffAutomations(store: Database, owner: string): Promise<void> {
  if (!(await store.has("webhooks"))) return;
  const sql = "UPDATE webhooks SET due_at = NULL, off_reason = $2 WHERE owner = $1 AND off_reason IS NULL";
  await store.query(sql, [owner, "Its owner's password was changed after the backup that was restored."]);
  await store.query("UPDATE schedules SET paused = 1 WHERE owner = $1", [owner]);
}

export interface CarriedOver {
  revokedTokens: number;
  deactivated: string[];
}

/**
 * Removes from the restored store the access that had since been revoked in the `replaced` one. It never adds access.
 */
export async function carryOver(replaced: AccessList, store: Database): Promise<CarriedOver> {
  const restored = await readAccessList(store);
  // The replaced store may be another workspace's, or older than the backup. So a credential that is missing from it
  // counts as revoked only if it has the same actor, and changed that actor after the backup.
  const later = new Map<string, ActorAccess>();
  let isSameWorkspace = false;
  for (const [handle, actor] of restored.actors) {
    const known = replaced.actors.get(handle);
    if (known?.createdAt !== actor.createdAt) continue;
    isSameWorkspace = true;
    if (known.changedAt > actor.changedAt) later.set(handle, known);
  }

  const deactivated: string[] = [];
  for (const [handle, { active, admin, passwordHash, changedAt }] of later) {
    const before = restored.actors.get(handle) as ActorAccess;
    const sql = "UPDATE actors SET active = $2, admin = $3, password_hash = $4, changed_at = $5 WHERE handle = $1";
    const flags = [Number(active && before.active), Number(admin && before.admin)];
    await store.query(sql, [handle, ...flags, passwordHash, changedAt]);
    const restamp = "UPDATE room_heads SET stamp = $2 WHERE room_id IN (SELECT room_id FROM members WHERE handle = $1)";
    await store.query(restamp, [handle, newStamp()]);
    if (before.passwordHash !== null && passwordHash !== before.passwordHash) await turnOffAutomations(store, handle);
    const account = restored.ssoAccounts.get(handle);
    if (account && account !== replaced.ssoAccounts.get(handle))
      await store.query("DELETE FROM sso_links WHERE handle = $1", [handle]);
    if (active || !before.active) continue;
    deactivated.push(handle);
    await store.query("INSERT INTO facts (name, value) VALUES ($1, $2) ON CONFLICT DO NOTHING", [
      pendingDeactivationFact(handle),
      handle,
    ]);
  }

  const revoked = [...restored.credentials].filter(
    ([id, { handle, createdAt }]) => !replaced.credentials.has(id) && createdAt <= (later.get(handle)?.changedAt ?? -1),
  );
  for (const [id] of revoked) await store.query("DELETE FROM credentials WHERE id = $1", [id]);
  for (const id of isSameWorkspace ? restored.invitationIds : []) {
    if (!replaced.invitationIds.has(id)) await store.query("DELETE FROM invitations WHERE id = $1", [id]);
  }
  for (const [id, key] of (isSameWorkspace && replaced.webhookKeys && restored.webhookKeys) || []) {
    if (replaced.webhookKeys?.get(id) === key) continue;
    const revoke = "UPDATE webhooks SET revoked = 1, token_hash = NULL, due_at = NULL, off_reason = $2 WHERE id = $1";
    await store.query(revoke, [id, "It was rotated, stopped or deleted after the backup that was restored."]);
  }
  for (const id of (isSameWorkspace && replaced.channelIds && restored.channelIds) || []) {
    if (!replaced.channelIds?.has(id)) await store.query("DELETE FROM notification_channels WHERE id = $1", [id]);
  }
  return { revokedTokens: revoked.length, deactivated };
}
