import { Replace } from "lucide-react";
import type { ReactNode } from "react";
import type { Memory } from "../../../sdk/index.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { openDialog } from "../../ui/Dialog.tsx";
import { runAction, toast } from "../../ui/toasts.tsx";
import { MemoryBody } from "./MemoryBody.tsx";
import { useMemoryRights } from "./rights.ts";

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
        <Candidate key={old.id} memory={old} onReplace={() => runAction(() => replace(old))} />
      ))}
      <div className="row">
        <Button variant="primary" onClick={close}>
          {similar.length === 1 ? "Keep both" : "Keep them all"}
        </Button>
      </div>
    </div>
  );
}

function Candidate({ memory, onReplace }: { memory: Memory; onReplace(): void }): ReactNode {
  const { mayReplace } = useMemoryRights(memory);
  return (
    <article className="card memory">
      <MemoryBody memory={memory} />
      <div className="row memory-choice">
        {mayReplace ? (
          <Button icon={Replace} onClick={onReplace}>
            Replace this one
          </Button>
        ) : (
          <p className="hint">Only @{memory.createdBy}, who saved it, or an admin can replace it.</p>
        )}
      </div>
    </article>
  );
}
