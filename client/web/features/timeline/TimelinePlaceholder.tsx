import "./timeline.css";
import type { ReactNode } from "react";
import { Loading } from "../../ui/states.tsx";
import { PendingRows } from "./PendingRows.tsx";

/** Stands for the timeline of a room that has not been read yet, and shows what the person has sent there meanwhile. */
export function TimelinePlaceholder(): ReactNode {
  return (
    <div className="timeline-frame">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div className="timeline" role="log" aria-label="Messages" tabIndex={0}>
        <div className="timeline-content">
          <Loading />
          <PendingRows />
        </div>
      </div>
    </div>
  );
}
