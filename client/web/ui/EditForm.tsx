import { createContext, type ReactNode, useContext, useEffect, useState } from "react";
import { openDraft } from "../store/drafts.ts";
import { Button } from "./Button.tsx";
import { type Editing, useEditing } from "./editing.ts";
import type { Edits, Values } from "./edits.ts";
import { Form } from "./Form.tsx";
import { Notice } from "./Notice.tsx";
import { toast } from "./toasts.tsx";

/** How the names of a page's drafts begin. Under it, a form's unsaved edits are there again when the person comes back. */
export const FormDrafts = createContext<string | undefined>(undefined);

interface EditFormProps<Saved> {
  /** What is stored now. Fields that the person has not changed follow it. */
  saved: Saved;
  /** The submit button's text. */
  submit: string;
  /** Is given only the fields that were changed, so that it cannot send an old value. */
  onSave(edits: Edits<Saved>): Promise<unknown>;
  onCancel?(): void;
  children(form: Editing<Saved>): ReactNode;
}

/** A form that changes something which others may be changing too. */
export function EditForm<Saved extends Values>({
  saved,
  submit,
  onSave,
  onCancel,
  children,
}: EditFormProps<Saved>): ReactNode {
  const prefix = useContext(FormDrafts);
  const [draft] = useState(() => (prefix ? openDraft<Edits<Saved>>(prefix + submit) : undefined));
  const form = useEditing(saved, draft?.value);
  const isEdited = Object.keys(form.edits).length > 0;
  const [isResumed, setResumed] = useState(isEdited);
  if (isResumed && !isEdited) setResumed(false);
  const edits = isEdited ? JSON.stringify(form.edits) : undefined;
  useEffect(() => {
    if (edits !== JSON.stringify(draft?.value)) draft?.write(edits && JSON.parse(edits));
  }, [draft, edits]);

  async function save(): Promise<void> {
    if (!isEdited) return onCancel ? onCancel() : toast("Nothing was changed");
    await onSave(form.edits);
    forget();
  }

  function forget(): void {
    if (edits === JSON.stringify(draft?.value)) draft?.finish();
    form.forget(form.edits);
  }

  const discard = (
    <Button compact onClick={forget}>
      Discard them
    </Button>
  );
  return (
    <Form submit={submit} onSubmit={save} onCancel={onCancel}>
      {isResumed && <Notice actions={discard}>Your changes here are not saved yet.</Notice>}
      {children(form)}
    </Form>
  );
}
