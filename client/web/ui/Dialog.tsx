import { X } from "lucide-react";
import { type ReactNode, useContext, useEffect, useId, useLayoutEffect, useRef, useState } from "react";
import { Store, useStore } from "../store/store.ts";
import { Button, IconButton } from "./Button.tsx";
import { FormDrafts } from "./EditForm.tsx";
import { ErrorBoundary } from "./ErrorBoundary.tsx";
import { Form } from "./Form.tsx";
import { InterruptedFormContext, OfferToRefill } from "./InterruptedForm.tsx";
import { Notice } from "./Notice.tsx";
import { overlays, useOverlay } from "./overlays.ts";
import { holdsTyped, typingListeners } from "./typed.ts";
import { askBeforeUnload } from "./unload.ts";

const QUESTIONS = {
  typed: { text: "Discard what you have entered?", keep: "Keep editing", drop: "Discard" },
  secret: { text: "This is not shown again. Have you copied it?", keep: "Keep it open", drop: "Yes, close" },
};

/** What closing a dialog would lose. Content that cannot be shown again is marked `data-shown-once`. */
function lossOf(dialog: HTMLElement | null): keyof typeof QUESTIONS | undefined {
  if (dialog?.querySelector("[data-shown-once]")) return "secret";
  return holdsTyped(dialog) ? "typed" : undefined;
}

/** A modal dialog, open for as long as it is rendered. Only its own Cancel or Done loses anything without asking. */
function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ReactNode }): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const interrupted = useContext(InterruptedFormContext);
  const [asking, setAsking] = useState<{ loss: keyof typeof QUESTIONS; focused: HTMLElement }>();

  function dismiss(): boolean {
    const loss = lossOf(ref.current);
    if (loss) setAsking(asking ?? { loss, focused: document.activeElement as HTMLElement });
    else onClose();
    return !loss;
  }

  function keepOpen(): void {
    asking?.focused.focus();
    setAsking(undefined);
  }

  /** The browser lets a page refuse only the first of several requests to close. */
  function reopenUnlessDismissed(): void {
    if (!ref.current?.open && !dismiss()) ref.current?.showModal();
  }

  useOverlay(true, dismiss);
  useEffect(() => askBeforeUnload(() => lossOf(ref.current) !== undefined), []);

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
        {asking && <DiscardQuestion {...QUESTIONS[asking.loss]} onKeep={keepOpen} onDiscard={onClose} />}
        {interrupted && <OfferToRefill draft={interrupted} title={title} dialog={ref} />}
        <ErrorBoundary>
          <FormDrafts value={undefined}>{children}</FormDrafts>
        </ErrorBoundary>
      </div>
    </dialog>
  );
}

type DiscardQuestionProps = (typeof QUESTIONS)["typed"] & { onKeep(): void; onDiscard(): void };

function DiscardQuestion({ text, keep, drop, onKeep, onDiscard }: DiscardQuestionProps): ReactNode {
  const actions = (
    <>
      <Button compact variant="primary" autoFocus onClick={onKeep}>
        {keep}
      </Button>
      <Button compact variant="danger" onClick={onDiscard}>
        {drop}
      </Button>
    </>
  );
  return (
    <div className="discard-question">
      <Notice tone="attention" actions={actions}>
        {text}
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
