import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { useSearchParams } from "wouter";
import { closePanel } from "../../state/room/open-panel.ts";
import { useIsPlaceholder } from "../../state/room/room-context.ts";
import { IconButton } from "../../ui/Button.tsx";
import { ErrorBoundary } from "../../ui/ErrorBoundary.tsx";
import { Loading } from "../../ui/states.tsx";
import { type RoomPanel, roomPanels } from "./panels.ts";

export function SidePanel(): ReactNode {
  const [params] = useSearchParams();
  const name = params.get("panel") ?? "";
  const panel = Object.hasOwn(roomPanels, name) && roomPanels[name];
  return panel ? <Frame key={name} panel={panel} id={params.get("id") ?? ""} /> : null;
}

function Frame({ panel: { title, Panel }, id }: { panel: RoomPanel; id: string }): ReactNode {
  const frame = useRef<HTMLElement>(null);
  const isPlaceholder = useIsPlaceholder();
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    frame.current?.focus();
    // Heard on the page, since a button that has done its job leaves the panel and takes the focus with it.
    const closeOnEscape = ({ key, target }: KeyboardEvent): void => {
      const here = target === document.body || frame.current?.contains(target as Node);
      if (key === "Escape" && here && !frame.current?.querySelector("[aria-haspopup][aria-expanded=true], dialog"))
        closePanel();
    };
    addEventListener("keydown", closeOnEscape);
    return () => {
      removeEventListener("keydown", closeOnEscape);
      if (document.activeElement === document.body) opener?.focus({ preventScroll: true });
    };
  }, []);

  return (
    <aside ref={frame} className="side-panel" aria-label={title} tabIndex={-1}>
      <div className="side-panel-header row">
        <h2 className="grow">{title}</h2>
        <IconButton label="Close the panel" icon={X} onClick={closePanel} />
      </div>
      <div className="side-panel-body">
        <ErrorBoundary>{isPlaceholder ? <Loading /> : <Panel id={id} />}</ErrorBoundary>
      </div>
    </aside>
  );
}
