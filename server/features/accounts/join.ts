import type { Invitation } from "../../../shared/entities/actor.ts";
import { refuseField } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { ServerNode } from "../../kernel/node.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { recordAction } from "../../workspace/audit/record.ts";
import { insertActor } from "../../workspace/identity/actors.ts";
import type { Origin } from "../../workspace/identity/call.ts";
import {
  consumeInvitation,
  dropResetLinks,
  dropSetupLinks,
  getInvitation,
} from "../../workspace/identity/invitations.ts";
import { hashPassword } from "../../workspace/identity/passwords.ts";
import { assertPasswordsOn, openSession, setPassword } from "../../workspace/identity/sessions.ts";
import { dropLink, findLinkOf } from "../../workspace/identity/sso-links.ts";
import { keepProvenAddress } from "../notifications/end.ts";
import { readChannels } from "../notifications/rows.ts";
import { joinWelcomeRoom } from "./welcome.ts";

export async function acceptInvitation(
  node: ServerNode,
  origin: Origin,
  input: Parsed<"invitation.accept">,
): Promise<Output<"invitation.accept">> {
  // Checked first, so that a stranger cannot make the server hash passwords.
  const { invitation: found } = await getInvitation(node, origin, input);
  const passwordHash = await hashChosenPassword(node, found, input.password);
  return node.write(async (tx) => {
    const invitation = await consumeInvitation(tx, input.code);
    const handle = invitation.handle ?? input.handle;
    if (handle === undefined) throw refuseField("invalid", "handle", "is required");
    if (invitation.handle === null) {
      const { teams, admin, createdBy } = invitation;
      const person = await insertActor(tx, { handle, kind: "person", displayName: input.displayName, teams, admin });
      await joinWelcomeRoom(tx, person);
      // Every start without an admin printed its own set-up link, and the others must stop working now.
      if (createdBy === null) dropSetupLinks(tx);
    }
    // Read first, since a new password turns them all off.
    const channels = await readChannels(tx, handle);
    if (passwordHash === undefined) dropResetLinks(tx, handle);
    else await resetPassword(tx, handle, passwordHash);
    if (invitation.email) keepProvenAddress(tx, handle, invitation.email, channels);
    const details = { invitationId: invitation.id };
    recordAction(tx, { actor: handle, action: "invitation.accept", address: origin.address, details });
    return openSession(tx, handle);
  });
}

/** With passwords off, only the link that `roomcall recover` prints is accepted, and it signs in without setting one. */
async function hashChosenPassword(
  node: ServerNode,
  invitation: Invitation,
  password: string | undefined,
): Promise<string | undefined> {
  const isRecovery = invitation.handle !== null && invitation.createdBy === null;
  if (isRecovery && node.settings.passwords === "off") return undefined;
  assertPasswordsOn(node);
  if (password === undefined) throw refuseField("invalid", "password", "is required");
  return hashPassword(password);
}

/** ACC-9: whoever knew the old password could have linked an account of their own, so that link ends too. */
async function resetPassword(tx: Transaction, handle: string, passwordHash: string): Promise<void> {
  await setPassword(tx, handle, passwordHash);
  if ((await findLinkOf(tx, handle))?.basis === "session") dropLink(tx, handle);
}
