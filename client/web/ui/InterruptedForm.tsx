import { createContext, type ReactNode, type RefObject } from "react";
import type { Draft } from "../store/drafts.ts";
import { useStore } from "../store/store.ts";
import { Button } from "./Button.tsx";
import { type Entry, enterAgain } from "./entries.ts";
import { Notice } from "./Notice.tsx";

/** What was entered in the dialog that was open when the person's session ended. */
export interface InterruptedForm {
  title: string;
  entries: Entry[];
}

export const InterruptedFormContext = createContext<Draft<InterruptedForm> | undefined>(undefined);

interface OfferProps {
  draft: Draft<InterruptedForm>;
  title: string;
  dialog: RefObject<HTMLElement | null>;
}

/** It asks first, because a dialog of the same title may be about another Memory, handoff or room. */
export function OfferToRefill({ draft, title, dialog }: OfferProps): ReactNode {
  const form = useStore(draft);
  if (form?.title !== title) return null;
  const refill = (): void => {
    const entries = enterAgain(dialog.current as HTMLElement, form.entries).filter((entry) => "text" in entry);
    if (entries.length > 0) draft.write({ title, entries });
    else draft.finish();
  };
  const action = (
    <Button compact onClick={refill}>
      Fill it in again
    </Button>
  );
  return (
    <Notice actions={action}>
      You had begun this form when your session ended. Any secret, file or list of people must be given again.
    </Notice>
  );
}
