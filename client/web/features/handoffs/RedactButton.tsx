import { Eraser } from "lucide-react";
import type { ReactNode } from "react";
import { useClient, useMe } from "../../state/workspace/workspace.ts";
import { IconButton } from "../../ui/Button.tsx";
import { TextField } from "../../ui/fields.tsx";
import { openFormDialog } from "./form-dialog.tsx";
import { useHandoff } from "./handoff-context.ts";

/** For admins alone. */
export function RedactButton({ item, what }: { item: string; what: string }): ReactNode {
  const client = useClient();
  const open = useHandoff();
  if (!useMe().admin) return null;
  const hint = "It is erased from every revision, for good. The gap and this reason stay on record.";
  const redact = (): void =>
    openFormDialog(
      { title: `Redact ${what}?`, submit: "Redact" },
      <TextField label="Reason" name="reason" hint={hint} />,
      (field) => client.call("handoff.redact", { handoffId: open.handoff.id, item, reason: field("reason") }),
    );
  return <IconButton compact icon={Eraser} label={`Redact ${what}`} onClick={redact} />;
}
