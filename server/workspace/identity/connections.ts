import { hasCode, type RoomcallError } from "../../../shared/errors.ts";
import { SECOND_MS } from "../../../shared/limits.ts";
import type { Push } from "../../../shared/pushes.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { defineSlot } from "../../kernel/slots.ts";
import { pushChanges } from "./change-pushes.ts";
import { badCredential, type Identity } from "./credentials.ts";
import { authenticateForMcp } from "./oauth-access.ts";

/** An actor's `changed_at` is set when its transaction begins, and the commit may come this much later. */
const COMMIT_LAG_MS = 20 * SECOND_MS;

/** A socket, or an HTTP call that is waiting. */
export interface Connection {
  identity: Identity;
  /** Set while `identity` is being read again. Calls wait for it, so that none uses a right that was just removed. */
  refreshing?: Promise<void> | undefined;
  push?(push: Push): void;
  close(reason: RoomcallError): void;
}

/**
 * Tracks this node's open connections (ACC-2). It closes those whose credential was revoked, and authenticates again
 * those whose actor has changed.
 */
export class Connections {
  readonly #node: ServerNode;
  readonly #byHandle = new Map<string, Set<Connection>>();
  #seenChanges = new Map<string, number>();
  /** The earliest time at which a credential in use expires. Until then, `check` need not visit every connection. */
  #firstExpiry = Infinity;
  #checkedAt: number;

  constructor(node: ServerNode) {
    this.#node = node;
    this.#checkedAt = node.store.now();
    node.bus.on("actor", ({ handle, revoked }) => {
      for (const connection of this.#byHandle.get(handle) ?? []) {
        if (revoked.includes(connection.identity.credentialId)) connection.close(badCredential());
        else this.#refresh(connection);
      }
    });
    pushChanges(node.bus, this);
    node.bus.on("pushToActor", ({ handle, push }) => {
      for (const connection of this.#byHandle.get(handle) ?? []) connection.push?.(push);
    });
  }

  *[Symbol.iterator](): Iterator<Connection> {
    for (const connections of this.#byHandle.values()) yield* connections;
  }

  countOf(handle: string): number {
    return this.#byHandle.get(handle)?.size ?? 0;
  }

  /** Watches a connection until the returned function is called. */
  add(connection: Connection): () => void {
    const { handle } = connection.identity.actor;
    const connections = this.#byHandle.get(handle) ?? new Set();
    this.#byHandle.set(handle, connections.add(connection));
    this.#noteExpiry(connection);
    // The connection may have been authenticated just before a change that the last check has already handled.
    this.#seenChanges.delete(handle);
    return () => {
      if (connections.delete(connection) && connections.size === 0) this.#byHandle.delete(handle);
    };
  }

  /** Catches the changes whose signal was lost, and closes the connections whose session has expired. */
  async check(): Promise<void> {
    if (this.#byHandle.size === 0) return;
    const now = this.#node.store.now();
    const changes = await this.#node.store.read((db) =>
      db.all<{ handle: string; changedAt: number }>(
        "SELECT handle, changed_at FROM actors WHERE changed_at > $1 AND changed_at > created_at",
        this.#checkedAt - COMMIT_LAG_MS,
      ),
    );
    for (const { handle, changedAt } of changes) {
      if (this.#seenChanges.get(handle) === changedAt) continue;
      for (const connection of this.#byHandle.get(handle) ?? []) this.#refresh(connection);
    }
    this.#seenChanges = new Map(changes.map(({ handle, changedAt }) => [handle, changedAt]));
    this.#checkedAt = now;
    if (now < this.#firstExpiry) return;
    this.#firstExpiry = Infinity;
    for (const connection of this) {
      if ((connection.identity.expiresAt ?? Infinity) <= now) connection.close(badCredential());
      else this.#noteExpiry(connection);
    }
  }

  #noteExpiry({ identity }: Connection): void {
    this.#firstExpiry = Math.min(this.#firstExpiry, identity.expiresAt ?? Infinity);
  }

  #refresh(connection: Connection): void {
    const refreshing = (async (): Promise<void> => {
      await connection.refreshing;
      try {
        connection.identity = await this.#node.store.read((db) => authenticateForMcp(db, connection.identity.token));
      } catch (error) {
        // If the store is unavailable the credential cannot be checked, so the client must reconnect and be checked
        // then.
        connection.close(hasCode(error, "unauthenticated", "unavailable") ? error : badCredential());
      }
    })().finally(() => {
      if (connection.refreshing === refreshing) connection.refreshing = undefined;
    });
    connection.refreshing = refreshing;
  }
}

export const connectionsOf = defineSlot((node: ServerNode) => new Connections(node));
