import { Bot, ChevronRight, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { looksAfter } from "../../../../shared/rights.ts";
import { ActorSummary } from "../../components/actors/ActorSummary.tsx";
import { Section } from "../../components/page/Page.tsx";
import { roomName } from "../../components/rooms/RoomName.tsx";
import { useActors, useMe, useRooms, useWorkspace } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { openDialog } from "../../ui/Dialog.tsx";
import { useEditing } from "../../ui/editing.ts";
import { type FieldReader, Form } from "../../ui/Form.tsx";
import { Select, TextField } from "../../ui/fields.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { AccessFields, PurposeField, toAccess, toTakesWorkFrom } from "./AgentFields.tsx";
import { newAgentTokens } from "./Connect.tsx";
import { TeamSelect } from "./TeamFields.tsx";

export function Agents(): ReactNode {
  const me = useMe();
  const agents = [...useActors().values()]
    .filter((actor) => actor.kind === "agent" && looksAfter(me, actor))
    .sort((a, b) => Number(b.active) - Number(a.active));
  const create = (
    <Button
      variant="primary"
      icon={Plus}
      onClick={() => openDialog("New agent", (close) => <NewAgent close={close} />)}
    >
      New agent
    </Button>
  );
  if (agents.length === 0) {
    return (
      <EmptyState icon={Bot} title="Your teams have no agents yet" actions={create}>
        Create one, and you get a command that connects it.
      </EmptyState>
    );
  }
  return (
    <Section title="Agents" lead={me.admin ? "Every agent in the workspace." : "Those of your teams."} actions={create}>
      <ul className="list">
        {agents.map(({ handle, teams, description }) => (
          <li key={handle} className="linked">
            <Link href={`/manage/agents/${handle}`}>
              <ActorSummary handle={handle} detail={[teams[0], description].filter(Boolean).join(" · ")} />
              <ChevronRight className="muted" />
            </Link>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function NewAgent({ close }: { close(): void }): ReactNode {
  const { client, actors } = useWorkspace();
  const rooms = useRooms().filter(({ kind, role }) => kind !== "direct" && role !== "observer");
  const roomOptions = Object.fromEntries(rooms.map((room) => [room.id, roomName(room, actors.value)]));
  const form = useEditing({ team: useMe().teams[0] ?? "", description: "", shared: false, needsConsent: false });

  async function create(field: FieldReader): Promise<void> {
    const { team, description, shared, needsConsent } = form.values;
    const { actor, token } = await client.call("actor.create", {
      kind: "agent",
      handle: field("handle").trim(),
      team,
      description,
      access: toAccess(shared),
      takesWorkFrom: toTakesWorkFrom(needsConsent),
    });
    newAgentTokens.set(actor.handle, { token });
    // The agent exists now, so nothing that follows may keep its token from being shown.
    if (field("room")) runAction(() => client.call("room.addMember", { roomId: field("room"), handle: actor.handle }));
    await actors.refresh().catch(() => {});
    navigate(`/manage/agents/${actor.handle}`);
  }

  return (
    <Form submit="Create agent" onSubmit={create} onCancel={close}>
      <div className="field-pair">
        <TextField
          label="Handle"
          name="handle"
          placeholder="reviewer"
          required
          autoCapitalize="none"
          autoComplete="off"
        />
        <TeamSelect {...form.text("team")} />
      </div>
      <PurposeField {...form.text("description")} />
      <AccessFields shared={form.tick("shared")} needsConsent={form.tick("needsConsent")} />
      <Select label="Add it to a room" name="room" options={{ "": "Not yet", ...roomOptions }} />
    </Form>
  );
}
