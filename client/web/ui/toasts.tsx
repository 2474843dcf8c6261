import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { Store, useStore } from "../store/store.ts";
import { IconButton } from "./Button.tsx";
import { Notice } from "./Notice.tsx";
import { disableClickedUntil } from "./presses.ts";
import { describeError } from "./refusals.ts";

interface Toast {
  text: string;
  tone: "good" | "danger";
}

const SHOWN_MS = { good: 2500, danger: 12_000 };
const toasts = new Store<Toast[]>([]);

function dismiss(gone: Toast): void {
  toasts.update((all) => all.filter((other) => other !== gone));
}

export function toast(text: string, tone: Toast["tone"] = "good"): void {
  const added = { text, tone };
  toasts.update((all) => [...all.filter((other) => other.text !== text).slice(-2), added]);
  setTimeout(() => dismiss(added), SHOWN_MS[tone]);
}

/** Starts something that nobody awaits, such as a button's action, and shows the reason if it fails. */
export function runAction(run: () => unknown): void {
  const running = new Promise((resolve) => resolve(run()));
  disableClickedUntil(running.catch((error) => toast(describeError(error), "danger")));
}

export function Toasts(): ReactNode {
  return (
    <div className="toasts" aria-live="polite">
      {useStore(toasts).map((shown) => (
        <Notice
          key={shown.text}
          tone={shown.tone}
          icon={shown.tone === "good" ? Check : undefined}
          actions={<IconButton label="Dismiss" icon={X} compact onClick={() => dismiss(shown)} />}
        >
          {shown.text}
        </Notice>
      ))}
    </div>
  );
}
