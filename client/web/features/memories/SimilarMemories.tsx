import { Replace } from "lucide-react";
import type { ReactNode } from "react";
import type { Memory } from "../../../sdk/index.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { openDialog } from "../../ui/Dialog.tsx";
import { runAction, toast } from "../../ui/toasts.tsx";
import { MemoryBody } from "./MemoryBody.tsx";

interface SimilarProps {
  saved: Memory;
  similar: Memory[];
}

export function openSimilarMemories(props: SimilarProps): void {
  openDialog("Does it replace one of these?", (close) => <SimilarMemories {...props} close={close} />);
}

function SimilarMemories({ saved, similar, close }: SimilarProps & { close(): void }): ReactNode {
  const client = useClient();
  async function replace(old: Memory): Promise<void> {
    const { scope, roomId, team, namespace, name, text, value, kind, sourceMessageId, version } = saved;
    // The version keeps this from bringing back a text that was edited or forgotten meanwhile.
    const same = { scope, roomId, team, namespace, name, text, value, kind, sourceMessageId, expectedVersion: version };
    await client.call("memory.save", { ...same, supersedes: old.id });
    const rest = similar.filter((other) => other !== old);
    const { memory } = await client.call("memory.get", { memoryId: saved.id });
    toast("Replaced");
    if (rest.length > 0) openSimilarMemories({ saved: memory, similar: rest });
    else close();
  }
  return (
    <div className="stack">
      <p className="muted">Yours is saved. Agents no longer recall a Memory that it replaces.</p>
      {similar.map((old) => (
        <article key={old.id} className="card memory">
          <MemoryBody memory={old} />
          <div className="row memory-choice">
            <Button icon={Replace} onClick={() => runAction(() => replace(old))}>
              Replace this one
            </Button>
          </div>
        </article>
      ))}
      <div className="row">
        <Button variant="primary" onClick={close}>
          {similar.length === 1 ? "Keep both" : "Keep them all"}
        </Button>
      </div>
    </div>
  );
}
