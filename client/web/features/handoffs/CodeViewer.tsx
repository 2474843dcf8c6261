import { Fragment, type ReactNode, useMemo } from "react";
import type { Annotation } from "../../../sdk/index.ts";
import { languageOf, useHighlight } from "../../components/markdown/highlighter.ts";
import { AnnotationCards, useAnnotate } from "./Annotations.tsx";
import { useHandoff } from "./handoff-context.ts";

const MAX_LINES = 5000;
const MAX_HIGHLIGHTED_CHARS = 50_000;

interface CodeViewerProps {
  name: string;
  text: string;
  annotations: Annotation[];
}

/** Numbered lines, broken after each span that is annotated. */
export function CodeViewer({ name, text, annotations }: CodeViewerProps): ReactNode {
  const { revision } = useHandoff();
  const annotate = useAnnotate();
  const allLines = useMemo(() => text.replace(/\r?\n$/, "").split(/\r?\n/), [text]);
  const lines = allLines.slice(0, MAX_LINES);
  const highlight = useHighlight(text.length <= MAX_HIGHLIGHTED_CHARS ? languageOf(name) : "");

  // The lines that an earlier revision's annotation names may have moved since.
  const placed = annotations.filter((annotation) => annotation.revision === revision.number && annotation.anchor?.line);
  const endOf = ({ anchor }: Annotation): number => Math.min(anchor?.endLine ?? anchor?.line ?? 0, lines.length);
  const ends = [...new Set([...placed.map(endOf), lines.length])].sort((a, b) => a - b);
  const isMarked = (line: number): boolean =>
    placed.some((one) => line >= (one.anchor?.line ?? 0) && line <= endOf(one));

  return (
    <>
      <AnnotationCards annotations={annotations.filter((annotation) => !placed.includes(annotation))} />
      <div className="handoff-code">
        {ends.map((end, index) => {
          const start = ends[index - 1] ?? 0;
          const code = lines.slice(start, end).join("\n");
          return (
            <Fragment key={end}>
              <div>
                {Array.from({ length: end - start }, (_, offset) => start + offset + 1).map((line) => (
                  <button
                    key={line}
                    type="button"
                    className="line-number"
                    disabled={!annotate}
                    data-marked={isMarked(line) || undefined}
                    aria-label={`Annotate line ${line}`}
                    onClick={() => annotate?.({ file: name, line })}
                  >
                    {line}
                  </button>
                ))}
              </div>
              {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
              <pre tabIndex={0}>
                <code>{highlight?.(code) ?? code}</code>
              </pre>
              <AnnotationCards annotations={placed.filter((annotation) => endOf(annotation) === end)} />
            </Fragment>
          );
        })}
      </div>
      {allLines.length > MAX_LINES && (
        <p className="hint">These are its first {MAX_LINES.toLocaleString()} lines. Download it for the rest.</p>
      )}
      {annotate && <p className="hint">Choose a line's number to annotate it.</p>}
    </>
  );
}
