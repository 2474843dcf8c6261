import { HardDrive, KeyRound, Link2, Pencil, UserCheck, UserPlus, UserX } from "lucide-react";
import type { ReactNode } from "react";
import type { Actor, Invitation } from "../../../sdk/index.ts";
import { ActorSummary } from "../../components/actors/ActorSummary.tsx";
import { Section } from "../../components/page/Page.tsx";
import { useList } from "../../state/workspace/queries.ts";
import { useSignInMethods } from "../../state/workspace/sign-on.ts";
import { useActors, useClient } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { openDialog } from "../../ui/Dialog.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { formatMoment } from "../../ui/time.ts";
import { runAction, toast } from "../../ui/toasts.tsx";
import { useChange, useIsOnlyAdmin } from "./actor-changes.ts";
import { confirmDeactivation } from "./Deactivation.tsx";
import { type Invite, InviteForm, PermissionsForm, ResetLinkForm } from "./PermissionsForms.tsx";
import { Storage } from "./Storage.tsx";
import { showSecret, Tokens } from "./Tokens.tsx";

export function People(): ReactNode {
  const client = useClient();
  const { data } = useList("invitation.list", {});
  const hasProvider = Boolean(useSignInMethods()?.provider);
  const people = [...useActors().values()]
    .filter(({ kind }) => kind === "person")
    .sort((a, b) => Number(b.active) - Number(a.active));

  const invite: Invite = async (input) => {
    const { url, mailError } = await client.call("invitation.create", input);
    if (input.email && !mailError) return toast(`Mailed to ${input.email}`);
    const choice = hasProvider ? "how to sign in" : "a new password";
    const purpose = input.handle ? `lets @${input.handle} choose ${choice}` : "lets one person join";
    const ending = input.handle
      ? " It replaces any earlier link, and using it ends the sessions and tokens that their old password bought."
      : "";
    showSecret(
      "Send this link",
      `${mailError ? `${mailError} ` : ""}It ${purpose}, once, within a week.${ending} It is not shown again.`,
      url,
    );
  };
  const ask = (): void => openDialog("Invite a person", (close) => <InviteForm {...{ invite, close }} />);
  const inviteButton = (
    <Button variant="primary" icon={UserPlus} onClick={ask}>
      Invite
    </Button>
  );

  return (
    <>
      <Section title="People" lead="Everyone who can sign in, or once could." actions={inviteButton}>
        <ul className="list" aria-label="People">
          {people.map((person) => (
            <Person key={person.handle} {...{ person, invite, hasProvider }} />
          ))}
        </ul>
      </Section>
      {data && data.invitations.length > 0 && (
        <Section title="Open invitations">
          <ul className="list" aria-label="Open invitations">
            {data.invitations.map((invitation) => (
              <Invited key={invitation.id} invitation={invitation} />
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

function Person({ person, invite, hasProvider }: { person: Actor; invite: Invite; hasProvider: boolean }): ReactNode {
  const { handle, active, admin, teams } = person;
  const change = useChange(handle);
  const isOnlyAdmin = useIsOnlyAdmin(handle);
  const edit = (): void => openDialog(`@${handle}`, (close) => <PermissionsForm {...{ handle, close }} />);
  const canMail = useSignInMethods()?.mail;
  const askAddress = (): void =>
    openDialog(`A link for @${handle}`, (close) => <ResetLinkForm {...{ handle, invite, close }} />);
  const tokens = (): void =>
    openDialog(`How @${handle} signs in`, () => <Tokens handle={handle} lead="Revoke any that may have been lost." />);
  return (
    <li>
      <ActorSummary handle={handle} detail={`${admin ? "Admin · " : ""}${teams.join(", ")}`} />
      <Menu
        label={`Options for @${handle}`}
        items={[
          { label: "Teams and rights", icon: Pencil, run: edit },
          active && {
            label: hasProvider ? "Sign-in link" : "Password link",
            icon: Link2,
            run: canMail ? askAddress : () => invite({ handle }),
          },
          active && { label: "Tokens and sessions", icon: KeyRound, run: tokens },
          active && {
            label: "Storage",
            icon: HardDrive,
            run: () => openDialog(`@${handle}`, () => <Storage handle={handle} />),
          },
          active &&
            !isOnlyAdmin && {
              label: "Deactivate",
              icon: UserX,
              danger: true,
              run: () => confirmDeactivation(person, change),
            },
          !active && { label: "Reactivate", icon: UserCheck, run: () => change({ active: true }) },
        ]}
      />
    </li>
  );
}

function Invited({ invitation }: { invitation: Invitation }): ReactNode {
  const client = useClient();
  const { id, handle, teams, admin, createdBy, email, expiresAt } = invitation;
  return (
    <li>
      <Link2 className="muted" />
      <div className="grow">
        <div>
          {handle
            ? `A new password for @${handle}`
            : `A new ${admin ? "admin" : "person"} in ${teams.length === 1 ? "team" : "teams"} ${teams.join(", ")}`}
        </div>
        <div className="hint">
          {createdBy && `From @${createdBy} · `}
          {email && `Mailed to ${email} · `}Until {formatMoment(expiresAt)}
        </div>
      </div>
      <Button compact onClick={() => runAction(() => client.call("invitation.revoke", { invitationId: id }))}>
        Withdraw
      </Button>
    </li>
  );
}
