import { type ReactNode, useState } from "react";
import { Button, type ButtonProps } from "./Button.tsx";
import { FormProblemsContext, NO_PROBLEMS, placeProblems } from "./form-problems.ts";
import { Notice } from "./Notice.tsx";
import { forgetTyped } from "./typed.ts";

/** The text of the field with this name, or "" when there is none. A ticked checkbox gives "on". */
export type FieldReader = (name: string) => string;

interface FormProps {
  /** The submit button's text. */
  submit: string;
  variant?: ButtonProps["variant"];
  onSubmit(field: FieldReader, form: HTMLFormElement): Promise<unknown>;
  onCancel?(): void;
  children?: ReactNode;
}

/** A form that submits once at a time and, when refused, shows why and keeps what was entered. */
export function Form({ submit, variant = "primary", onSubmit, onCancel, children }: FormProps): ReactNode {
  const [busy, setBusy] = useState(false);
  const [problems, setProblems] = useState(NO_PROBLEMS);

  async function send(form: HTMLFormElement): Promise<void> {
    const data = new FormData(form);
    setBusy(true);
    setProblems(NO_PROBLEMS);
    try {
      await onSubmit((name) => String(data.get(name) ?? ""), form);
      forgetTyped(form);
    } catch (refusal) {
      setProblems(placeProblems(refusal, form));
    }
    setBusy(false);
  }

  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (!busy) void send(event.currentTarget);
      }}
    >
      <FormProblemsContext value={problems}>{children}</FormProblemsContext>
      {problems.other && <Notice tone="danger">{problems.other}</Notice>}
      <div className="row form-actions">
        {/* Not `disabled`, which would drop the keyboard's focus. */}
        <Button type="submit" variant={variant} aria-disabled={busy}>
          {submit}
        </Button>
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
      </div>
    </form>
  );
}
