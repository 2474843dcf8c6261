import { X } from "lucide-react";
import { type ReactNode, useEffect, useId, useLayoutEffect, useRef, useState } from "react";
import { Store, useStore } from "../store/store.ts";
import { Button, IconButton } from "./Button.tsx";
import { FormDrafts } from "./EditForm.tsx";
import { ErrorBoundary } from "./ErrorBoundary.tsx";
import { Form } from "./Form.tsx";
import { Notice } from "./Notice.tsx";
import { overlays, useOverlay } from "./overlays.ts";
import { holdsTyped, typingListeners } from "./typed.ts";
import { askBeforeUnload } from "./unload.ts";

/** A modal dialog, open for as long as it is rendered. Only its own Cancel drops what was typed without asking. */
function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ReactNode }): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  /** While the dialog asks whether to discard, this is where the focus was. */
  const [asking, setAsking] = useState<HTMLElement>();

  function dismiss(): boolean {
    const wouldLose = holdsTyped(ref.current);
    if (wouldLose) setAsking(asking ?? (document.activeElement as HTMLElement));
    else onClose();
    return !wouldLose;
  }

  function keepEditing(): void {
    asking?.focus();
    setAsking(undefined);
  }

  /** The browser lets a page refuse only the first of several requests to close. */
  function reopenUnlessDismissed(): void {
    if (!ref.current?.open && !dismiss()) ref.current?.showModal();
  }

  useOverlay(true, dismiss);
  useEffect(() => askBeforeUnload(() => holdsTyped(ref.current)), []);

  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input:not([type=radio]), textarea, select, [type=submit]")?.focus();
    // Closing, unlike removing, gives the focus back to where it was.
    return () => dialog?.close();
  }, []);

  return (
    <dialog
      ref={ref}
      className="dialog"
      aria-labelledby={titleId}
      onCancel={(event) => event.target === ref.current && !dismiss() && event.preventDefault()}
      onClose={(event) => event.target === ref.current && reopenUnlessDismissed()}
      onMouseDown={(event) => event.target === ref.current && !dismiss() && event.preventDefault()}
      {...typingListeners}
    >
      <div className="stack">
        <div className="row">
          <h2 id={titleId} className="grow">
            {title}
          </h2>
          <IconButton label="Close" icon={X} compact onClick={dismiss} />
        </div>
        {asking && <DiscardQuestion onKeep={keepEditing} onDiscard={onClose} />}
        <ErrorBoundary>
          <FormDrafts value={undefined}>{children}</FormDrafts>
        </ErrorBoundary>
      </div>
    </dialog>
  );
}

function DiscardQuestion({ onKeep, onDiscard }: { onKeep(): void; onDiscard(): void }): ReactNode {
  const actions = (
    <>
      <Button compact variant="primary" autoFocus onClick={onKeep}>
        Keep editing
      </Button>
      <Button compact variant="danger" onClick={onDiscard}>
        Discard
      </Button>
    </>
  );
  return (
    <div className="discard-question">
      <Notice tone="attention" actions={actions}>
        Discard what you have entered?
      </Notice>
    </div>
  );
}

const opened = new Store<ReactNode>(null);

/** Shows a dialog from anywhere, such as a menu that is about to close. It replaces any other shown this way. */
export function openDialog(title: string, content: (close: () => void) => ReactNode): void {
  const close = (): void => opened.update((current) => (current === dialog ? null : current));
  const dialog = (
    <Dialog key={title} title={title} onClose={close}>
      {content(close)}
    </Dialog>
  );
  opened.set(dialog);
}

export function closeDialog(): void {
  opened.set(null);
}

/** Closes the open dialog for something else to take its place, unless it must ask first. Says whether the way is clear. */
export function dismissDialog(): boolean {
  return !opened.value || (overlays.value.at(-1)?.() ?? true);
}

/** Asks before something that cannot be undone. `action` is the button's text. */
export function confirmThen(ask: { title: string; text: string; action: string }, run: () => Promise<unknown>): void {
  openDialog(ask.title, (close) => (
    <Form submit={ask.action} variant="danger" onSubmit={() => run().then(close)} onCancel={close}>
      <p className="muted">{ask.text}</p>
    </Form>
  ));
}

export function OpenedDialog(): ReactNode {
  return useStore(opened);
}
