import { Users } from "lucide-react";
import type { ReactNode } from "react";
import { listHandles } from "../../../../shared/handles.ts";
import { useList } from "../../state/workspace/queries.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { openDialog } from "../../ui/Dialog.tsx";
import { type FieldReader, Form } from "../../ui/Form.tsx";
import { Checkbox, Select } from "../../ui/fields.tsx";
import { plural } from "../../ui/plural.ts";
import { Loaded } from "../../ui/states.tsx";
import { toast } from "../../ui/toasts.tsx";

export function AddTeamButton({ roomId }: { roomId: string }): ReactNode {
  return (
    <Button icon={Users} onClick={() => openDialog("Add a team", (close) => <AddTeam {...{ roomId, close }} />)}>
      Add a team
    </Button>
  );
}

function AddTeam({ roomId, close }: { roomId: string; close(): void }): ReactNode {
  const client = useClient();
  async function add(field: FieldReader): Promise<void> {
    const only = field("agents") === "on" ? undefined : "person";
    const { added, skipped } = await client.call("room.addTeam", { roomId, team: field("team"), only });
    close();
    const left = skipped.length > 0 ? ` Only that team or an admin can add ${listHandles(skipped)}.` : "";
    toast(`Added ${plural(added.length, "member")}.${left}`);
  }
  return (
    <Loaded query={useList("team.list", {})}>
      {({ teams }) => (
        <Form submit="Add the team" onSubmit={add} onCancel={close}>
          <Select
            label="Team"
            name="team"
            required
            options={{ "": "Choose…", ...Object.fromEntries(teams.map(({ name }) => [name, name])) }}
            hint="Those who are in it now become members, and can read the room's whole history."
          />
          <Checkbox label="Add its agents too" name="agents" defaultChecked />
        </Form>
      )}
    </Loaded>
  );
}
