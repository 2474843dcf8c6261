import { randomInt } from "node:crypto";
import { messageOf, refuseField } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { spendOrRefuse } from "../../kernel/rate-limit.ts";
import type { Call } from "../../workspace/identity/call.ts";
import { hashSecret } from "../../workspace/identity/credentials.ts";
import { turnOn } from "./change.ts";
import type { Notice } from "./notice.ts";
import { lockOwnChannel, saveChannel, toChannel } from "./rows.ts";
import { transmit } from "./transmit.ts";

const SLOWLY = { perSecond: 1 / 60, burst: 20 };

/** So that nobody can have the server flood a stranger's address. */
export function throttleSending({ node, caller }: Call): Promise<void> {
  return spendOrRefuse(node.bus, `trial of ${caller.handle}`, SLOWLY, "You have sent too many codes and trials.");
}

export async function testChannel(
  call: Call,
  input: Parsed<"notification.test">,
): Promise<Output<"notification.test">> {
  await throttleSending(call);
  return tryChannel(call, input.channelId);
}

/** Sends a trial or, to an unconfirmed address, a new code, and stores how that went. */
export async function tryChannel(
  { node, caller: { handle }, origin }: Call,
  id: string,
): Promise<Output<"notification.test">> {
  const code = String(randomInt(1e8)).padStart(8, "0");
  const row = await node.write(async (tx) => {
    const found = await lockOwnChannel(tx, handle, id);
    if (found.codeHash !== null) saveChannel(tx, { ...found, codeHash: hashSecret(code) });
    return found;
  });
  const words =
    row.codeHash === null
      ? { title: "Notifications work", body: `This is how Roomcall tells @${handle} that something needs them.` }
      : {
          title: "Confirm your address for Roomcall",
          body: `@${handle} asked to be notified at this address. If that is you, enter this code in Roomcall: ${code}\n\nIf not, ignore this mail, and give the code to nobody.`,
        };
  const notice: Notice = { id: newId("ntf"), tag: "trial", ...words, url: `${node.url}/account`, items: [] };
  const problem = await transmit(node, row, notice, origin.signal).then(() => null, messageOf);
  return node.write(async (tx) => {
    const latest = await lockOwnChannel(tx, handle, id);
    // A channel that works again need not wait out its backoff.
    const mended = problem === null && latest.failures > 0 && latest.dueAt !== null && { failures: 0, dueAt: tx.now };
    return saveChannel(tx, { ...latest, problem, ...mended });
  });
}

export async function confirmChannel(
  call: Call,
  input: Parsed<"notification.confirm">,
): Promise<Output<"notification.confirm">> {
  const { node, caller } = call;
  await spendOrRefuse(node.bus, `code of ${caller.handle}`, SLOWLY, "There have been too many tries at a code.");
  return call.write(async (tx) => {
    const row = await lockOwnChannel(tx, caller.handle, input.channelId);
    if (row.codeHash === null) return { channel: toChannel(row) };
    if (row.codeHash !== hashSecret(input.code.replace(/\s/g, "")))
      throw refuseField("invalid", "code", "is not the one in the latest mail.");
    return saveChannel(tx, turnOn(tx, call, { ...row, codeHash: null }));
  });
}
