import { type ReactNode, useState } from "react";
import type { Input } from "../../../sdk/index.ts";
import { useSignInMethods } from "../../state/workspace/sign-on.ts";
import { useActor, useClient, useMe } from "../../state/workspace/workspace.ts";
import { EditForm } from "../../ui/EditForm.tsx";
import { useEditing } from "../../ui/editing.ts";
import { type Edits, mergeList } from "../../ui/edits.ts";
import { Form } from "../../ui/Form.tsx";
import { TextField } from "../../ui/fields.tsx";
import { readLatest, useChange, useIsOnlyAdmin } from "./actor-changes.ts";
import { PermissionsFields, type PersonPermissions, withNewTeam } from "./TeamFields.tsx";

export type Invite = (input: Input<"invitation.create">) => Promise<void>;

function AddressField({ email, setEmail }: { email: string; setEmail(email: string): void }): ReactNode {
  return (
    <TextField
      label="Mail address"
      name="email"
      type="email"
      hint="Leave it empty to send the link yourself."
      value={email}
      onChange={(event) => setEmail(event.target.value)}
    />
  );
}

/** For a server that sends mail. */
export function ResetLinkForm({ handle, invite, close }: { handle: string; invite: Invite; close(): void }): ReactNode {
  const [email, setEmail] = useState("");
  const send = (): Promise<void> => invite({ handle, email: email || undefined }).then(close);
  return (
    <Form submit={email ? "Mail the link" : "Make a link"} onSubmit={send} onCancel={close}>
      <p className="muted">
        Whoever opens the link signs in as @{handle}. Using it ends the sessions and tokens that their old password
        bought.
      </p>
      <AddressField {...{ email, setEmail }} />
    </Form>
  );
}

export function InviteForm({ invite, close }: { invite: Invite; close(): void }): ReactNode {
  const client = useClient();
  const form = useEditing<PersonPermissions>({ teams: useMe().teams.slice(0, 1), newTeam: "", admin: false });
  const canMail = useSignInMethods()?.mail;
  const [email, setEmail] = useState("");
  async function send(): Promise<void> {
    const { teams, newTeam, admin } = form.values;
    await invite({ teams: await withNewTeam(client, teams, newTeam), admin, email: email || undefined });
    close();
  }
  return (
    <Form submit={email ? "Mail the link" : "Make a link"} onSubmit={send} onCancel={close}>
      {canMail && <AddressField {...{ email, setEmail }} />}
      <PermissionsFields form={form} />
    </Form>
  );
}

export function PermissionsForm({ handle, close }: { handle: string; close(): void }): ReactNode {
  const client = useClient();
  const { teams = [], admin = false } = useActor(handle) ?? {};
  const change = useChange(handle);
  const isOnlyAdmin = useIsOnlyAdmin(handle);

  async function chooseTeams(edits: Edits<PersonPermissions>): Promise<string[] | undefined> {
    if (!edits.teams && !edits.newTeam) return undefined;
    const now = (await readLatest(client, handle)).teams;
    return withNewTeam(client, edits.teams ? mergeList(edits.teams, now) : now, edits.newTeam?.to);
  }
  async function save(edits: Edits<PersonPermissions>): Promise<void> {
    await change({ teams: await chooseTeams(edits), admin: edits.admin?.to });
    close();
  }
  return (
    <EditForm<PersonPermissions> saved={{ teams, newTeam: "", admin }} submit="Save" onSave={save} onCancel={close}>
      {(form) => <PermissionsFields {...{ form, isOnlyAdmin }} />}
    </EditForm>
  );
}
