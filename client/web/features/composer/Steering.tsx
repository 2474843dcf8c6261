import { CircleStop, Eraser, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { listHandles } from "../../../../shared/handles.ts";
import { useRoom, useRoomState } from "../../state/room/room-context.ts";
import { askToStartAfresh, stopAgent } from "../../state/room/steering.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { useStore } from "../../store/store.ts";
import { Button } from "../../ui/Button.tsx";
import { PressGuard } from "../../ui/PressGuard.tsx";
import { runAction } from "../../ui/toasts.tsx";
import type { ComposerSlotProps } from "./slots.ts";
import { type WorkingAgent, workingAgents } from "./working.ts";

const DOING = {
  working: "is working",
  asking: "is waiting for a person",
  queued: "has work queued",
  held: "has work held",
  waiting: "is waiting",
};

/** DEL-11: a line for each agent that has work in the room, with the means to stop, interrupt or reset it. */
export function Steering({ recipients, send }: ComposerSlotProps): ReactNode {
  const me = useClient().actor.handle;
  const work = useStore(useRoom().work);
  const messages = useRoomState((state) => state.messages);
  const waits = useRoomState((state) => state.waits);
  const agents = useRoomState((state) => state.members).flatMap(({ handle, kind }) => (kind === "agent" ? handle : []));
  const working = workingAgents({ me, agents, work, messages, waits });
  if (working.length === 0) return null;

  // A text that addresses nobody can still interrupt, and then goes to the agent whose button was pressed.
  const isFor = ({ handle }: WorkingAgent): boolean => recipients.length === 0 || recipients.includes(handle);
  return (
    <section className="steering" aria-label="Agents at work">
      <PressGuard showing={working.map(({ handle }) => handle).join()}>
        {working.map((agent) => (
          <AgentLine
            key={agent.handle}
            agent={agent}
            onInterrupt={
              send && agent.servesMe && isFor(agent)
                ? () => send({ interrupt: true, answers: false, to: [agent.handle] })
                : undefined
            }
          />
        ))}
      </PressGuard>
    </section>
  );
}

function AgentLine({ agent, onInterrupt }: { agent: WorkingAgent; onInterrupt: (() => void) | undefined }): ReactNode {
  const client = useClient();
  const { handle, doing, awaits } = agent;
  const target = { roomId: useRoom().id, handle };
  return (
    <fieldset className="steering-line" aria-label={`@${handle}`}>
      <p className="small muted">
        <strong>@{handle}</strong> {DOING[doing]}
        {awaits.length > 0 && ` for ${listHandles(awaits)}`}
      </p>
      {onInterrupt && (
        <Button
          compact
          icon={Zap}
          title={`Ends what @${handle} is doing for you, and sends this instead`}
          onClick={onInterrupt}
        >
          Interrupt and send
        </Button>
      )}
      <div className="row">
        <Button
          compact
          variant="quiet"
          icon={CircleStop}
          aria-label={`Stop @${handle}`}
          title={`Ends all of @${handle}'s requests in this room`}
          onClick={() => runAction(() => stopAgent(client, target))}
        >
          Stop
        </Button>
        <Button compact variant="quiet" icon={Eraser} onClick={() => askToStartAfresh(client, target)}>
          Start afresh
        </Button>
      </div>
    </fieldset>
  );
}
