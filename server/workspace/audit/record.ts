import type { AuditEntry } from "../../../shared/entities/audit.ts";
import { newId } from "../../../shared/ids.ts";
import { announceChange } from "../../kernel/changes.ts";
import type { Writer } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";

type AuditedAction = Omit<AuditEntry, "id" | "at">;

/** Adds an audit entry in the action's own transaction, so that neither is ever stored without the other. */
export function recordAction(tx: Transaction, action: AuditedAction): void {
  insertEntry(tx, action);
  announceChange(tx, "audit", { admins: true });
}

function insertEntry(tx: Writer, { actor, action, address, details }: AuditedAction): void {
  tx.run(
    "INSERT INTO audit (created_at, id, actor, action, address, details) VALUES ($1, $2, $3, $4, $5, $6)",
    tx.now,
    newId("audit"),
    actor,
    action,
    address,
    JSON.stringify(details),
  );
}

/** Audits a CLI command. It has no actor, because it opens the store directly and needs no credential. */
export function recordCommand(tx: Writer, command: string, details: AuditedAction["details"]): void {
  insertEntry(tx, { actor: null, action: `roomcall ${command}`, address: null, details });
}

/**
 * Wraps an operation that has the `audit` trait so that it writes an audit entry. The entry keeps only the fields that
 * the trait names, the room, and the ids of what the call created, so a secret or a message's text cannot get into it.
 */
export function audited<Result extends object>(
  call: Omit<AuditedAction, "details">,
  fields: readonly string[],
  input: Record<string, unknown>,
  work: (tx: Transaction) => Promise<Result>,
): (tx: Transaction) => Promise<Result> {
  if (fields.length > 0 && fields.every((field) => input[field] === undefined)) return work;
  return async (tx) => {
    const result = await work(tx);
    const createdIds = Object.entries(result).map(([name, thing]) => [
      `${name}Id`,
      (thing as { id?: unknown } | null)?.id,
    ]);
    const given = ["roomId", ...fields].map((field) => [field, input[field]]);
    const details = Object.fromEntries([...given, ...createdIds].filter(([, value]) => value !== undefined));
    recordAction(tx, { ...call, details });
    return result;
  };
}
