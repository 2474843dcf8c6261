import type { ReactNode } from "react";
import type { Actor } from "../../../sdk/index.ts";
import { Section } from "../../components/page/Page.tsx";
import { useMe } from "../../state/workspace/workspace.ts";
import { EditForm } from "../../ui/EditForm.tsx";
import { type Edits, ifEdited } from "../../ui/edits.ts";
import { Checkbox, TextField } from "../../ui/fields.tsx";
import { toast } from "../../ui/toasts.tsx";
import { AccessFields, PurposeField, toAccess, toTakesWorkFrom } from "./AgentFields.tsx";
import { useChange } from "./actor-changes.ts";
import { TeamSelect } from "./TeamFields.tsx";

export function AgentSettings({ agent }: { agent: Actor }): ReactNode {
  const { admin } = useMe();
  const change = useChange(agent.handle);
  const saved = {
    displayName: agent.displayName,
    description: agent.description,
    team: agent.teams[0] ?? "",
    cap: String(agent.maxTurnsPerDay ?? ""),
    budget: String(agent.maxCostUsdPerDay ?? ""),
    shared: agent.access === "workspace",
    needsConsent: agent.takesWorkFrom === "team",
    startsChains: agent.startsChains,
  };

  async function save(edits: Edits<typeof saved>): Promise<void> {
    await change({
      displayName: edits.displayName?.to,
      description: edits.description?.to,
      teams: ifEdited(edits.team, (team) => [team]),
      maxTurnsPerDay: ifEdited(edits.cap, (cap) => (cap === "" ? null : Number(cap))),
      maxCostUsdPerDay: ifEdited(edits.budget, (budget) => (budget === "" ? null : Number(budget))),
      access: ifEdited(edits.shared, toAccess),
      takesWorkFrom: ifEdited(edits.needsConsent, toTakesWorkFrom),
      startsChains: edits.startsChains?.to,
    });
    toast("Settings saved");
  }

  return (
    <Section title="Settings">
      <EditForm saved={saved} submit="Save settings" onSave={save}>
        {(form) => (
          <>
            <div className="field-pair">
              <TextField label="Name" required {...form.text("displayName")} />
              {admin && <TeamSelect {...form.text("team")} />}
              <TextField
                label="Most turns a day"
                type="number"
                min={1}
                placeholder="No cap"
                hint="Further work is held until midnight UTC."
                {...form.text("cap")}
                data-field="maxTurnsPerDay"
              />
              <TextField
                label="Budget a day, in US dollars"
                type="number"
                min={0}
                step="any"
                placeholder="No budget"
                hint="From the cost that it reports, counted from when this is set."
                {...form.text("budget")}
                data-field="maxCostUsdPerDay"
              />
            </div>
            <PurposeField {...form.text("description")} />
            <AccessFields shared={form.tick("shared")} needsConsent={form.tick("needsConsent")} />
            {admin && (
              <Checkbox label="Each of its posts starts a new chain, as a scheduler's" {...form.tick("startsChains")} />
            )}
          </>
        )}
      </EditForm>
    </Section>
  );
}
