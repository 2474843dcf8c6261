import { type ReactNode, useState } from "react";
import type { InboxItemOf } from "../../../../shared/entities/inbox.ts";
import { hasCode } from "../../../sdk/index.ts";
import { Verbatim } from "../../components/markdown/Verbatim.tsx";
import { useClient } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { Notice } from "../../ui/Notice.tsx";
import { PressGuard } from "../../ui/PressGuard.tsx";
import { runAction } from "../../ui/toasts.tsx";

type Work = InboxItemOf<"held_work">;

/** Long enough to notice that a text which one has just read is no longer the same. */
const REREAD_MS = 2000;

interface HeldWorkProps {
  work: Work;
  inItsRoom?: boolean;
}

/** ACC-6: all that another team asks of an agent, over the buttons that allow exactly that. */
export function HeldWork({ work, inItsRoom }: HeldWorkProps): ReactNode {
  const client = useClient();
  const { deliveryId, version, related } = work;
  const showing = JSON.stringify([version, work.text, work.fileNames, related]);
  const [firstSeen] = useState(showing);
  const changed = showing !== firstSeen;

  async function allow(scope: "once" | "room"): Promise<void> {
    await client.call("delivery.allow", { deliveryId, scope, version }).catch((error: unknown) => {
      throw hasCode(error, "conflict")
        ? new Error("You allowed nothing: the work had changed, or was already decided.")
        : error;
    });
  }

  return (
    <div className="stack tight">
      <Words {...work} />
      {related.map((words, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: they have no identity but their place
        <div key={index} className="stack tight">
          <p className="hint">It also acts on this{words.author && `, from @${words.author}`}:</p>
          <Words {...words} />
        </div>
      ))}
      {changed && (
        <Notice tone="attention">This has changed since you first saw it. Read it again before you allow it.</Notice>
      )}
      <PressGuard showing={showing} forMs={changed ? REREAD_MS : undefined}>
        <div className="row wrap">
          <Button compact variant="primary" onClick={() => runAction(() => allow("once"))}>
            Allow once
          </Button>
          <Button compact onClick={() => runAction(() => allow("room"))}>
            {inItsRoom ? "Allow in this room" : "Allow for that room"}
          </Button>
          <Button compact onClick={() => runAction(() => client.call("delivery.refuse", { deliveryId }))}>
            Refuse
          </Button>
        </div>
      </PressGuard>
      <p className="hint">
        Allowing the room covers all its work for @{work.agent}, waiting or to come, until you withdraw that on the
        agent's page.
      </p>
    </div>
  );
}

function Words({ text, fileNames }: Pick<Work, "text" | "fileNames">): ReactNode {
  return (
    <>
      {text !== "" && <Verbatim text={text} />}
      {fileNames.length > 0 && (
        <>
          <p className="hint">With {fileNames.length === 1 ? "this file" : "these files"}:</p>
          <Verbatim text={fileNames.join("\n")} />
        </>
      )}
    </>
  );
}
