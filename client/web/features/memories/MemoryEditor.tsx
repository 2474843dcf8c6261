import { type ReactNode, useState } from "react";
import type { Memory } from "../../../sdk/index.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { openDialog } from "../../ui/Dialog.tsx";
import { EditForm } from "../../ui/EditForm.tsx";
import { applyEdits, type Edits } from "../../ui/edits.ts";
import { ContentFields } from "./ContentFields.tsx";
import { assertHasContent, type Content, toChanges, toContent } from "./content.ts";
import { readCurrent, useLatest } from "./latest.ts";
import { useMemoryRights } from "./rights.ts";

/** The fields in which saving would wipe out what someone else wrote. Tags are merged. */
const WRITTEN = ["text", "value", "subject", "kind"] as const;

export function openMemoryEditor(memory: Memory): void {
  openDialog("Edit a Memory", (close) => <MemoryEditor opened={memory} close={close} />);
}

function MemoryEditor({ opened, close }: { opened: Memory; close(): void }): ReactNode {
  const client = useClient();
  const memory = useLatest(opened);
  const { mayReplace } = useMemoryRights(memory);
  const [warnedOf, setWarnedOf] = useState<string>();

  async function save(edits: Edits<Content>): Promise<void> {
    const latest = await readCurrent(client, memory.id);
    const { id: memoryId, version } = latest;
    const now = toContent(latest);
    assertHasContent(applyEdits(now, edits));
    const clash = WRITTEN.find((name) => edits[name] && edits[name].from !== now[name]);
    if (clash && warnedOf !== `${memoryId} ${version}`) {
      setWarnedOf(`${memoryId} ${version}`);
      throw new Error(
        `@${latest.author} changed it meanwhile, to: "${now[clash].slice(0, 300)}". Save again to replace that.`,
      );
    }
    await client.call("memory.update", { memoryId, ...toChanges(edits, latest), expectedVersion: version });
    close();
  }
  return (
    <EditForm saved={toContent(memory)} submit="Save" onSave={save} onCancel={close}>
      {(form) => <ContentFields bind={form.text} expires={memory.expiresAt !== null} keepsExpiry={!mayReplace} />}
    </EditForm>
  );
}
