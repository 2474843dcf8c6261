import type { ReactNode } from "react";
import { openDialog } from "../../ui/Dialog.tsx";
import { type FieldReader, Form } from "../../ui/Form.tsx";

/** Opens a dialog of one form. */
export function openFormDialog(
  { title, submit }: { title: string; submit: string },
  fields: ReactNode,
  send: (field: FieldReader) => Promise<unknown>,
): void {
  openDialog(title, (close) => (
    <Form submit={submit} onSubmit={(field) => send(field).then(close)} onCancel={close}>
      {fields}
    </Form>
  ));
}
