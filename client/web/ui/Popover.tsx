import type { LucideIcon } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useLayoutEffect, useRef, useState } from "react";
import { IconButton } from "./Button.tsx";

const MARGIN_PX = 6;

interface PopoverProps {
  label: string;
  icon: LucideIcon;
  role?: "menu" | "dialog";
  children(close: () => void): ReactNode;
}

/** An icon button that opens a small surface beside itself. Arrow keys move among the surface's buttons. */
export function Popover({ label, icon, role = "dialog", children }: PopoverProps): ReactNode {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const surface = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);

  useLayoutEffect(() => {
    if (!open || !button.current || !surface.current) return;
    placeBeside(surface.current, button.current.getBoundingClientRect());
    surface.current.querySelector<HTMLElement>("input, button, [tabindex]")?.focus({ preventScroll: true });
  }, [open]);

  const surfaceProps = { id, role, "aria-label": label, onKeyDown: moveFocus };
  return (
    <>
      <IconButton
        ref={button}
        compact
        {...{ label, icon }}
        popoverTarget={id}
        aria-haspopup={role}
        aria-expanded={open}
      />
      <div
        ref={surface}
        className="popover"
        popover="auto"
        style={{ opacity: Number(open) }}
        onToggle={(event) => setOpen(event.newState === "open")}
        {...surfaceProps}
      >
        {open && children(() => surface.current?.hidePopover())}
      </div>
    </>
  );
}

function placeBeside(surface: HTMLElement, button: DOMRect): void {
  const { offsetWidth: width, offsetHeight: height } = surface;
  const fitsBelow = button.bottom + height + 2 * MARGIN_PX <= innerHeight;
  surface.style.top = `${Math.max(MARGIN_PX, fitsBelow ? button.bottom + MARGIN_PX : button.top - height - MARGIN_PX)}px`;
  surface.style.left = `${Math.max(MARGIN_PX, Math.min(button.right, innerWidth - MARGIN_PX) - width)}px`;
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  // Keys pressed in here are not meant for whatever the button sits in.
  event.stopPropagation();
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  const buttons = [...event.currentTarget.querySelectorAll<HTMLElement>("button")];
  if (buttons.length > 0) event.preventDefault();
  buttons.at((buttons.indexOf(event.target as HTMLElement) + step) % buttons.length)?.focus();
}
