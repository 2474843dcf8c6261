import { Check, MessageSquarePlus } from "lucide-react";
import type { ReactNode } from "react";
import { describeAuthor } from "../../../../shared/handoff-brief.ts";
import type { Anchor, Annotation } from "../../../sdk/index.ts";
import { Avatar } from "../../components/actors/Avatar.tsx";
import { Markdown } from "../../components/markdown/Markdown.tsx";
import { Section } from "../../components/page/Page.tsx";
import { useList } from "../../state/workspace/queries.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Button, IconButton } from "../../ui/Button.tsx";
import { TextArea, TextField } from "../../ui/fields.tsx";
import { Loaded } from "../../ui/states.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { openFormDialog } from "./form-dialog.tsx";
import { useHandoff } from "./handoff-context.ts";
import { RedactButton } from "./RedactButton.tsx";
import { describePlace } from "./wording.ts";

/** Gives the way to annotate the shown revision, or nothing to one who may not. */
export function useAnnotate(): ((anchor?: Anchor) => void) | undefined {
  const client = useClient();
  const open = useHandoff();
  if (open.access === "read" || open.handoff.archived) return undefined;
  return (anchor) => {
    const line = anchor?.line;
    const fields = (
      <>
        <TextArea label="Annotation" name="text" required />
        {line && <TextField label="Up to line" name="endLine" type="number" min={line} defaultValue={line} required />}
      </>
    );
    openFormDialog({ title: `Annotate ${describePlace(anchor ?? null)}`, submit: "Annotate" }, fields, (field) =>
      client.call("handoff.annotate", {
        handoffId: open.handoff.id,
        revisionId: open.revision.id,
        text: field("text"),
        anchor: line ? { ...anchor, endLine: Number(field("endLine")) } : anchor,
      }),
    );
  };
}

export function AnnotateButton({ anchor, what }: { anchor: Anchor; what: string }): ReactNode {
  const annotate = useAnnotate();
  return (
    annotate && (
      <IconButton compact icon={MessageSquarePlus} label={`Annotate ${what}`} onClick={() => annotate(anchor)} />
    )
  );
}

function AnnotationCard({ annotation }: { annotation: Annotation }): ReactNode {
  const client = useClient();
  const { handoff, revision, access } = useHandoff();
  const { id, author, anchor, foreign, resolvedIn } = annotation;
  const isMine = !foreign && author === client.actor.handle;
  const mayResolve = (access === "write" || isMine) && !handoff.archived && revision.number >= annotation.revision;
  const resolve = (): void =>
    runAction(() =>
      client.call("handoff.resolve", { handoffId: handoff.id, annotationId: id, revisionId: revision.id }),
    );
  return (
    <div className="annotation" data-tone={resolvedIn === null ? "attention" : "neutral"}>
      <div className="row wrap">
        {!foreign && <Avatar handle={author} size="small" />}
        <span className="grow small">
          <strong>{describeAuthor(annotation)}</strong>
          <span className="muted">
            {" "}
            on {describePlace(anchor)}, in revision {annotation.revision}
          </span>
        </span>
        {resolvedIn !== null && <Badge tone="good">Resolved in revision {resolvedIn}</Badge>}
        {resolvedIn === null && mayResolve && (
          <Button compact variant="quiet" icon={Check} onClick={resolve}>
            Resolve in revision {revision.number}
          </Button>
        )}
        <RedactButton item={id} what="this annotation" />
      </div>
      <Markdown text={annotation.text} />
    </div>
  );
}

export function AnnotationCards({ annotations }: { annotations: Annotation[] }): ReactNode {
  return annotations.map((annotation) => <AnnotationCard key={annotation.id} annotation={annotation} />);
}

export function Review(): ReactNode {
  const { handoff } = useHandoff();
  const annotate = useAnnotate();
  const all = useList("handoff.annotations", { handoffId: handoff.id });
  const button = annotate && (
    <Button icon={MessageSquarePlus} onClick={() => annotate()}>
      Annotate
    </Button>
  );
  return (
    <Section
      title="Review"
      lead="An open annotation travels with every revision until one resolves it."
      actions={button}
    >
      <Loaded query={all}>
        {({ annotations }) =>
          annotations.length === 0 ? (
            <p className="muted">
              No annotations yet. You can also annotate a part of the record, or a line of a file.
            </p>
          ) : (
            <AnnotationCards annotations={annotations.toSorted((a, b) => (a.resolvedIn ?? 0) - (b.resolvedIn ?? 0))} />
          )
        }
      </Loaded>
    </Section>
  );
}
