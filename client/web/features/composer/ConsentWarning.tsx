import { Eye } from "lucide-react";
import type { ReactNode } from "react";
import { shareTeam } from "../../../../shared/rights.ts";
import { useActors, useMe } from "../../state/workspace/workspace.ts";
import { Notice } from "../../ui/Notice.tsx";

/** ACC-6: says before a message is sent that another team may be shown it, since afterwards is too late to take it back. */
export function ConsentWarning({ text, recipients }: { text: string; recipients: string[] }): ReactNode {
  const me = useMe();
  const actors = useActors();
  if (text === "") return null;

  return recipients
    .flatMap((handle) => actors.get(handle) ?? [])
    .filter((actor) => actor.kind === "agent" && actor.takesWorkFrom === "team" && !shareTeam(me, actor))
    .map(({ handle, teams }) => (
      <Notice key={handle} icon={Eye}>
        <strong>@{handle}</strong> takes your work only once the team {teams[0]} allows it. Its people are shown what
        they are asked to allow.
      </Notice>
    ));
}
