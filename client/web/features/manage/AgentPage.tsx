import { Storage } from "./Storage.tsx";
import "./manage.css";
import { ArrowLeft, Bot, Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useParams } from "wouter";
import { keeps, looksAfter } from "../../../../shared/rights.ts";
import type { ListedActor } from "../../../sdk/index.ts";
import { ActorSummary } from "../../components/actors/ActorSummary.tsx";
import { Page, Section } from "../../components/page/Page.tsx";
import { useActor, useLivePresence, useMe } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { Notice } from "../../ui/Notice.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { AgentSettings } from "./AgentSettings.tsx";
import { AgentStats } from "./AgentStats.tsx";
import { Allowances } from "./Allowances.tsx";
import { useChange } from "./actor-changes.ts";
import { Connect, useFreshToken } from "./Connect.tsx";
import { confirmDeactivation } from "./Deactivation.tsx";
import { Endpoint } from "./Endpoint.tsx";
import { Keepers } from "./Keepers.tsx";
import { Tokens } from "./Tokens.tsx";

export default function AgentPage(): ReactNode {
  const me = useMe();
  const agent = useActor(useParams().handle ?? "");
  const back = (
    <Link href="/manage" className="button quiet">
      <ArrowLeft />
      All agents
    </Link>
  );
  if (agent?.kind === "agent" && looksAfter(me, agent)) {
    return (
      <Page title={agent.displayName} actions={back}>
        <AgentDetails agent={agent} />
      </Page>
    );
  }
  return (
    <Page title="Agent">
      <EmptyState icon={Bot} title="This is no agent of your teams" actions={back}>
        Check the address. Only its own team and admins can manage an agent.
      </EmptyState>
    </Page>
  );
}

function AgentDetails({ agent }: { agent: ListedActor }): ReactNode {
  const { handle, active, paused } = agent;
  const change = useChange(handle);
  const isKeeper = keeps(useMe(), agent);
  const [fresh, setFresh] = useFreshToken(handle);
  useLivePresence();
  return (
    <>
      <div className="stack">
        <div className="row agent-heading">
          <ActorSummary handle={handle} />
          {active && (
            <Button icon={paused ? Play : Pause} onClick={() => runAction(() => change({ paused: !paused }))}>
              {paused ? "Resume" : "Pause"}
            </Button>
          )}
        </div>
        {active && paused && <Notice tone="attention">Its work is held in every room until you resume it.</Notice>}
        {active && !fresh && agent.presence === "offline" && (
          <Notice>
            It is not connected, so its work waits. For a command that connects it,{" "}
            {isKeeper ? "make a new token below" : "ask one of its keepers"}.
          </Notice>
        )}
        {!active && (
          <Notice
            tone="attention"
            actions={<Button onClick={() => runAction(() => change({ active: true }))}>Reactivate</Button>}
          >
            It is deactivated: its tokens are refused and nobody can address it.
          </Notice>
        )}
      </div>
      {fresh && <Connect key={fresh.token} agent={agent} {...fresh} />}
      <AgentStats agent={agent} />
      <AgentSettings agent={agent} />
      <Allowances agent={agent} />
      <Keepers agent={agent} />
      <Endpoint agent={agent} />
      <Storage handle={handle} />
      <Tokens
        handle={handle}
        lead="Each is shown once, when it is made, with the commands that use it."
        onMade={setFresh}
      />
      {active && (
        <Section
          title="Deactivate"
          lead="Disconnects it and cancels its open work. Its messages stay."
          actions={
            <Button variant="danger" onClick={() => confirmDeactivation(agent, change)}>
              Deactivate
            </Button>
          }
        />
      )}
    </>
  );
}
