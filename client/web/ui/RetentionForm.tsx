import type { ReactNode } from "react";
import { confirmThen } from "./Dialog.tsx";
import { EditForm } from "./EditForm.tsx";
import { ifEdited } from "./edits.ts";
import { TextField } from "./fields.tsx";
import { plural } from "./plural.ts";

const MAX_DAYS = 36_500;

interface RetentionFormProps {
  /** What is kept: "messages". */
  what: string;
  /** What a shorter retention does to what is there now. */
  warning: string;
  days: number | null;
  /** It may be lengthened or turned off, and not shortened. */
  onlyLonger?: boolean;
  onSave(days: number | null): Promise<unknown>;
  onCancel?(): void;
}

/** Sets how many days something is kept, and asks before making that shorter. */
export function RetentionForm({ what, warning, days, onlyLonger, onSave, onCancel }: RetentionFormProps): ReactNode {
  async function save(typed: string): Promise<unknown> {
    const chosen = typed === "" ? null : Number(typed);
    if (chosen === null || chosen >= (days ?? Infinity)) return onSave(chosen);
    const title = `Erase ${what} after ${plural(chosen, "day")}?`;
    const text = `${warning} That cannot be undone.`;
    return confirmThen({ title, text, action: `Erase older ${what}` }, () => onSave(chosen));
  }

  return (
    <EditForm
      saved={{ days: String(days ?? "") }}
      submit="Save retention"
      onSave={async (edits) => ifEdited(edits.days, save)}
      onCancel={onCancel}
    >
      {(form) => (
        <TextField
          label={`Days to keep ${what}`}
          hint={`${onlyLonger ? "It can only be made longer. " : ""}Leave it empty to keep them for ever.`}
          type="number"
          min={(onlyLonger && days) || 1}
          max={MAX_DAYS}
          {...form.text("days")}
          data-field="retentionDays"
        />
      )}
    </EditForm>
  );
}
