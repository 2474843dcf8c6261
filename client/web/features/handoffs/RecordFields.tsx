import type { ReactNode } from "react";
import type { Editing } from "../../ui/editing.ts";
import { TextArea } from "../../ui/fields.tsx";
import { type RecordTexts, STATE_LABELS, STATE_NAMES } from "./record-fields.ts";
import { SUPERSEDED } from "./record-lines.ts";

export function RecordFields({ form }: { form: Editing<RecordTexts> }): ReactNode {
  return (
    <>
      <TextArea label="Objective" rows={2} required {...form.text("objective")} />
      <TextArea label="Next action" rows={2} required {...form.text("next")} data-field="nextAction" />
      <details className="handoff-more">
        <summary>State, decisions and constraints</summary>
        <div className="stack">
          <TextArea
            label="How to check the next action"
            rows={1}
            {...form.text("verification")}
            data-field="nextAction.verification"
          />
          <p className="hint">In the lists below, write one item on each line.</p>
          <TextArea label="Done when" rows={2} {...form.text("criteria")} data-field="objective.acceptanceCriteria" />
          {STATE_NAMES.map((name) => (
            <TextArea key={name} label={STATE_LABELS[name]} rows={2} {...form.text(name)} />
          ))}
          <TextArea
            label="Decisions"
            rows={Math.min(Math.max(form.values.decisions.split("\n").length, 2), 8)}
            hint={`A line that starts with ${SUPERSEDED} no longer holds.`}
            {...form.text("decisions")}
          />
          <TextArea label="Constraints" rows={2} {...form.text("constraints")} />
        </div>
      </details>
    </>
  );
}
