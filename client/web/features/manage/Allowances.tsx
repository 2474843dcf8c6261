import { DoorOpen } from "lucide-react";
import type { ReactNode } from "react";
import type { Actor, Allowance } from "../../../sdk/index.ts";
import { Section } from "../../components/page/Page.tsx";
import { useRoomName } from "../../components/rooms/RoomName.tsx";
import { useList } from "../../state/workspace/queries.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { confirmThen } from "../../ui/Dialog.tsx";
import { Loaded } from "../../ui/states.tsx";
import { formatMoment } from "../../ui/time.ts";

/** The rooms for which someone chose "Allow for that room". */
export function Allowances({ agent }: { agent: Actor }): ReactNode {
  const query = useList("allowance.list", { handle: agent.handle });
  if (agent.takesWorkFrom !== "team" && !query.data?.allowances.length) return null;
  return (
    <Section title="Allowed rooms" lead="In these it takes other teams' work without asking its own team.">
      <Loaded query={query}>
        {({ allowances }) =>
          allowances.length === 0 ? (
            <p className="hint">None. A room is listed here when someone allows held work for the whole room.</p>
          ) : (
            <ul className="list" aria-label="Allowed rooms">
              {allowances.map((allowance) => (
                <Row key={allowance.id} allowance={allowance} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}

function Row({ allowance }: { allowance: Allowance }): ReactNode {
  const client = useClient();
  const { id: allowanceId, room, sender, allowedBy, allowedAt } = allowance;
  const name = useRoomName(room?.id ?? null) ?? room?.name ?? "A room that you are not in";
  const facts = [
    allowedBy && `Allowed by @${allowedBy}`,
    sender && `when @${sender} asked`,
    allowedAt && formatMoment(allowedAt),
  ];
  const withdraw = (): void => {
    const text = "Other teams' work there must be allowed again, including what is queued and has not begun.";
    confirmThen({ title: "Withdraw this allowance?", text, action: "Withdraw" }, () =>
      client.call("allowance.revoke", { allowanceId }),
    );
  };
  return (
    <li>
      <DoorOpen className="muted" />
      <div className="grow">
        <div className="truncate">{name}</div>
        <div className="hint">{facts.filter(Boolean).join(" · ")}</div>
      </div>
      <Button compact onClick={withdraw}>
        Withdraw
      </Button>
    </li>
  );
}
