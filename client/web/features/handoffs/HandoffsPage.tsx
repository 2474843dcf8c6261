import { Handshake, Upload } from "lucide-react";
import { type ReactNode, useDeferredValue, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { importHandoff } from "../../../sdk/index.ts";
import { Page } from "../../components/page/Page.tsx";
import { handoffPath } from "../../state/workspace/paths.ts";
import { useQuery } from "../../state/workspace/queries.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { openDialog } from "../../ui/Dialog.tsx";
import { type FieldReader, Form } from "../../ui/Form.tsx";
import { Checkbox, TextField } from "../../ui/fields.tsx";
import { EmptyState, Loaded } from "../../ui/states.tsx";
import { HandoffList } from "./HandoffList.tsx";

export default function HandoffsPage(): ReactNode {
  const [words, setWords] = useState("");
  const [archived, setArchived] = useState(false);
  const found = useQuery("handoff.list", { query: useDeferredValue(words), archived });
  const importButton = (
    <Button icon={Upload} onClick={() => openDialog("Import a handoff", (close) => <ImportForm close={close} />)}>
      Import
    </Button>
  );
  return (
    <Page title="Handoffs" actions={importButton}>
      <div className="stack tight">
        <TextField label="Search" type="search" value={words} onChange={(event) => setWords(event.target.value)} />
        <Checkbox label="Archived" checked={archived} onChange={(event) => setArchived(event.target.checked)} />
      </div>
      <Loaded query={found}>
        {({ handoffs, nextCursor }) =>
          handoffs.length === 0 ? (
            <EmptyState icon={Handshake} title={words ? "No handoff has those words" : "No handoffs here"}>
              A handoff is a signed record of work that someone else can verify and continue. Start one from a room's
              Handoffs panel.
            </EmptyState>
          ) : (
            <div className="stack tight">
              <HandoffList handoffs={handoffs} />
              {nextCursor && <p className="hint">These changed last. Search to find older ones.</p>}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function ImportForm({ close }: { close(): void }): ReactNode {
  const client = useClient();
  async function send(field: FieldReader, form: HTMLFormElement): Promise<void> {
    const file = new FormData(form).get("file") as File;
    const { handoff } = await importHandoff(client.address, file, { signer: field("signer").trim() || undefined });
    close();
    navigate(handoffPath(handoff.id));
  }
  return (
    <Form submit="Import" onSubmit={send} onCancel={close}>
      <TextField label="Bundle or record" name="file" type="file" accept=".zip,.json" required />
      <TextField
        label="Signer's fingerprint"
        name="signer"
        hint="Optional. A bundle signed by anyone else is refused."
      />
    </Form>
  );
}
