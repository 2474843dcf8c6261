import { type ReactNode, useEffect } from "react";
import { Verbatim } from "../components/markdown/Verbatim.tsx";
import { useClient } from "../state/workspace/workspace.ts";
import type { Draft } from "../store/drafts.ts";
import { useStore } from "../store/store.ts";
import { Button } from "../ui/Button.tsx";
import { CopyButton } from "../ui/CopyButton.tsx";
import { openDialog } from "../ui/Dialog.tsx";
import { readEntries } from "../ui/entries.ts";
import type { InterruptedForm } from "../ui/InterruptedForm.tsx";
import { Notice } from "../ui/Notice.tsx";

/** Keeps what is entered in an open dialog when the session ends, and says so after the next sign-in. */
export function InterruptedFormBanner({ draft }: { draft: Draft<InterruptedForm> }): ReactNode {
  const client = useClient();
  const form = useStore(draft);
  useEffect(() => client.onState((_state, refusal) => refusal && keepOpenDialog(draft)), [client, draft]);

  if (!form) return null;
  const actions = (
    <>
      <Button compact onClick={() => showTexts(form)}>
        Show the text
      </Button>
      <Button compact onClick={() => draft.finish()}>
        Discard
      </Button>
    </>
  );
  return (
    <div className="page-banner">
      <Notice actions={actions}>Your session ended during “{form.title}”. Open that form again to go on.</Notice>
    </div>
  );
}

function keepOpenDialog(draft: Draft<InterruptedForm>): void {
  const dialog = document.querySelector("dialog[open]");
  const entries = dialog ? readEntries(dialog) : [];
  if (entries.some((entry) => "text" in entry && entry.text))
    draft.write({ title: dialog?.querySelector("h2")?.textContent ?? "", entries });
}

/** For a form that can no longer be opened, as in a room that the person has since left. */
function showTexts({ entries }: InterruptedForm): void {
  const texts = entries.filter((entry) => "text" in entry).filter(({ text }) => text);
  openDialog("What you had typed", () =>
    texts.map(({ label, text }) => (
      <div key={label} className="stack tight">
        <div className="row">
          <strong className="grow">{label}</strong>
          <CopyButton text={text} />
        </div>
        <Verbatim text={text} />
      </div>
    )),
  );
}
