import { Pencil, Plus, UserPlus, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Actor } from "../../../sdk/index.ts";
import { Avatar } from "../../components/actors/Avatar.tsx";
import { Section } from "../../components/page/Page.tsx";
import { useList } from "../../state/workspace/queries.ts";
import { useActors, useClient, useWorkspace } from "../../state/workspace/workspace.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { openDialog } from "../../ui/Dialog.tsx";
import { Form } from "../../ui/Form.tsx";
import { Select, TextField } from "../../ui/fields.tsx";
import { Loaded } from "../../ui/states.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { readLatest, useChange } from "./actor-changes.ts";

export function Teams(): ReactNode {
  const client = useClient();
  const query = useList("team.list", {});
  const create = (): void =>
    openDialog("New team", (close) => (
      <Form
        submit="Create team"
        onCancel={close}
        onSubmit={(field) => client.call("team.create", { name: field("name") }).then(close)}
      >
        <TextField label="Name" name="name" required />
      </Form>
    ));
  const createButton = (
    <Button variant="primary" icon={Plus} onClick={create}>
      New team
    </Button>
  );
  return (
    <Section
      title="Teams"
      lead="A person is in one or more. An agent is in one, whose people look after it."
      actions={createButton}
    >
      <Loaded query={query}>
        {({ teams }) => (
          <ul className="list" aria-label="Teams">
            {teams.map(({ name }) => (
              <Team key={name} name={name} />
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

function Team({ name }: { name: string }): ReactNode {
  const rename = (): void => openDialog(`Rename ${name}`, (close) => <Rename team={name} close={close} />);
  const active = [...useActors().values()].filter((actor) => actor.active);
  const members = active.filter(({ teams }) => teams.includes(name)).sort((a, b) => b.kind.localeCompare(a.kind));
  const others = active.filter(({ teams }) => !teams.includes(name));
  const add = (): void => openDialog(`Add to ${name}`, (close) => <AddMember team={name} {...{ others, close }} />);
  return (
    <li>
      <div className="grow stack tight">
        <h3>{name}</h3>
        {members.length === 0 && <p className="hint">Nobody is in it yet. Add someone, or invite them to it.</p>}
        {members.length > 0 && (
          <ul className="row wrap">
            {members.map((member) => (
              <Member key={member.handle} team={name} member={member} />
            ))}
          </ul>
        )}
      </div>
      <IconButton label={`Rename ${name}`} icon={Pencil} onClick={rename} />
      <IconButton label={`Add to ${name}`} icon={UserPlus} disabled={others.length === 0} onClick={add} />
    </li>
  );
}

function Rename({ team, close }: { team: string; close(): void }): ReactNode {
  const { client, actors } = useWorkspace();
  async function rename(name: string): Promise<void> {
    await client.call("team.rename", { team, name });
    await actors.refresh();
    close();
  }
  return (
    <Form submit="Rename" onCancel={close} onSubmit={(field) => rename(field("name"))}>
      <TextField
        label="Name"
        name="name"
        defaultValue={team}
        hint="Its people, agents, rooms and Memories stay with it. Scripts that name it need the new name."
        required
      />
    </Form>
  );
}

function Member({ team, member: { handle, teams } }: { team: string; member: Actor }): ReactNode {
  const client = useClient();
  const change = useChange(handle);
  async function leave(): Promise<void> {
    await change({ teams: (await readLatest(client, handle)).teams.filter((other) => other !== team) });
  }
  return (
    <li className="team-member row small">
      <Avatar handle={handle} size="small" />@{handle}
      {teams.length > 1 && (
        <IconButton label={`Take @${handle} out of ${team}`} icon={X} compact onClick={() => runAction(leave)} />
      )}
    </li>
  );
}

function AddMember({ team, others, close }: { team: string; others: Actor[]; close(): void }): ReactNode {
  const { client, actors } = useWorkspace();
  async function add(handle: string): Promise<void> {
    const { kind, teams } = await readLatest(client, handle);
    await client.call("actor.update", { handle, teams: kind === "agent" ? [team] : [...new Set([...teams, team])] });
    await actors.refresh();
    close();
  }
  const options = Object.fromEntries(
    others.map(({ handle, displayName, kind }) => [handle, `${displayName} (@${handle}, ${kind})`]),
  );
  return (
    <Form submit="Add" onCancel={close} onSubmit={(field) => add(field("handle"))}>
      <Select
        label="Who"
        name="handle"
        required
        options={{ "": "Choose…", ...options }}
        hint="An agent leaves the team that it was in."
      />
    </Form>
  );
}
