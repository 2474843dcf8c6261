import type { ReactNode } from "react";
import type { Client } from "../../../sdk/index.ts";
import { useList } from "../../state/workspace/queries.ts";
import { useMe } from "../../state/workspace/workspace.ts";
import type { Editing, TextBinding } from "../../ui/editing.ts";
import { Checkbox, Select, TextField } from "../../ui/fields.tsx";

/** The teams that the person may act for. `known` are among them from the first drawing, so that they can be preselected. */
function useTeamNames(known: string[]): string[] {
  const me = useMe();
  const all = useList("team.list", {}).data?.teams.map(({ name }) => name) ?? [];
  return [...new Set([...(me.admin ? all : me.teams), ...known])];
}

export function TeamSelect(field: TextBinding): ReactNode {
  const options = Object.fromEntries(useTeamNames([field.value]).map((name) => [name, name]));
  return <Select label="Team" options={options} {...field} />;
}

/** A person's teams and rights, and the name of a team to create for them. */
export type PersonPermissions = { teams: string[]; newTeam: string; admin: boolean };

export function PermissionsFields({
  form,
  isOnlyAdmin,
}: {
  form: Editing<PersonPermissions>;
  isOnlyAdmin?: boolean;
}): ReactNode {
  return (
    <>
      <fieldset className="checkboxes stack tight">
        <legend>Teams</legend>
        {useTeamNames(form.values.teams).map((name) => (
          <Checkbox key={name} label={name} {...form.item("teams", name)} />
        ))}
        <TextField label="A new team" autoComplete="off" {...form.text("newTeam")} data-field="name" />
      </fieldset>
      <Checkbox
        label="Admin"
        hint={
          isOnlyAdmin
            ? "This is the only admin. Make someone else one first."
            : "Invites people, and manages every team and agent."
        }
        disabled={isOnlyAdmin}
        {...form.tick("admin")}
      />
    </>
  );
}

/** These teams and, if a new one was named, that one too, once it is created. */
export async function withNewTeam(client: Client, teams: string[], newTeam = ""): Promise<string[]> {
  const name = newTeam.trim();
  if (name) return [...teams, (await client.call("team.create", { name })).team.name];
  if (teams.length === 0) throw new Error("Choose at least one team.");
  return teams;
}
