import type { ReactNode } from "react";
import type { Output } from "../../../sdk/index.ts";
import { Section } from "../../components/page/Page.tsx";
import { useQuery } from "../../state/workspace/queries.ts";
import { Notice } from "../../ui/Notice.tsx";
import { plural } from "../../ui/plural.ts";
import { Loaded } from "../../ui/states.tsx";

export function Recall(): ReactNode {
  const query = useQuery("recall.status", {});
  return (
    <Section title="Recall by meaning" lead="With a model, a question about a vehicle finds a Memory about a car.">
      <Loaded query={query}>{(status) => <Status {...status} />}</Loaded>
    </Section>
  );
}

function Status({ model, state, problem, embedded, pending, counting }: Output<"recall.status">): ReactNode {
  if (state === "off") {
    return (
      <Notice>
        Recall goes by words alone. To add meaning, set ROOMCALL_EMBEDDINGS_MODEL and start the server again.
      </Notice>
    );
  }
  const total = embedded + pending;
  return (
    <>
      {state === "starting" && <Notice>The model is starting. The first time, it may have to be downloaded.</Notice>}
      {problem && <Notice tone="attention">Recall goes by words alone for now. {problem}</Notice>}
      <div className="card stack tight recall-status">
        <strong>{model}</strong>
        <progress aria-label="Texts embedded" max={Math.max(1, total)} value={total === 0 ? 1 : embedded} />
        <p className="muted small">
          {embedded.toLocaleString()} of {plural(total, "text")} embedded{counting && ", and still counting"}.
          {pending > 0 && " The newest go first, and the rest are found by their words meanwhile."}
        </p>
      </div>
    </>
  );
}
