import type { identityOperations } from "../../../shared/operations/identity.ts";
import { getActor, listActors } from "../../features/accounts/directory.ts";
import { acceptInvitation } from "../../features/accounts/join.ts";
import { invite, requestReset } from "../../features/accounts/mailed-links.ts";
import { updateActor } from "../../features/accounts/update.ts";
import { createActor } from "../../workspace/identity/create.ts";
import { getInvitation, listInvitations, revokeInvitation } from "../../workspace/identity/invitations.ts";
import { changePassword, signIn, signOut } from "../../workspace/identity/sessions.ts";
import { createTeam, listTeams } from "../../workspace/identity/teams.ts";
import { createToken, listConnections, listTokens, revokeToken } from "../../workspace/identity/tokens.ts";
import type { HandlersOf } from "./handler.ts";

export const identityHandlers: HandlersOf<typeof identityOperations> = {
  "actor.whoami": { run: async ({ caller }) => ({ actor: caller }) },
  "actor.create": { write: createActor },
  "actor.get": { run: getActor },
  "actor.list": { run: listActors },
  "actor.update": { write: updateActor },
  "team.create": { write: createTeam },
  "team.list": { read: listTeams },
  "token.create": { run: createToken },
  "token.list": { run: listTokens },
  "connection.list": { read: listConnections },
  "token.revoke": { write: revokeToken },
  "invitation.create": { run: invite },
  "invitation.list": { read: listInvitations },
  "invitation.revoke": { write: revokeInvitation },
  "invitation.get": { public: getInvitation },
  "invitation.accept": { public: acceptInvitation },
  "session.signIn": { public: signIn },
  "session.signOut": { run: signOut },
  "password.requestReset": { public: requestReset },
  "password.change": { run: changePassword },
};
