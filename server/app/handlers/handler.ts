import type { OperationName, Output, Parsed } from "../../../shared/operations/index.ts";
import type { ServerNode } from "../../kernel/node.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Call, Origin } from "../../workspace/identity/call.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { passwordCredentialOf } from "../../workspace/identity/credentials.ts";

export type Handler<Name extends OperationName> =
  | { read(db: Reader, caller: Caller, input: Parsed<Name>): Promise<Output<Name>> }
  | { write(tx: Transaction, caller: Caller, input: Parsed<Name>): Promise<Output<Name>> }
  | { run(call: Call, input: Parsed<Name>): Promise<Output<Name>> }
  | { public(node: ServerNode, origin: Origin, input: Parsed<Name>): Promise<Output<Name>> };

/** One handler for each of a group of operations. Each handler checks access itself, so no transport can skip that. */
export type HandlersOf<Operations> = { [Name in keyof Operations & OperationName]: Handler<Name> };

/** For a write that sets up something which goes on acting for its caller, such as a webhook. */
export function settingUp<Input, Result extends object>(
  write: (tx: Transaction, caller: Caller, input: Input, passwordCredentialId: string | null) => Promise<Result>,
): { run(call: Call, input: Input): Promise<Result> } {
  return {
    run: (call, input) => call.write((tx) => write(tx, call.caller, input, passwordCredentialOf(call.identity))),
  };
}
