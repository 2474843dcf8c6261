import type { ReactNode } from "react";
import { keeps } from "../../../../shared/rights.ts";
import type { Actor } from "../../../sdk/index.ts";
import { Section } from "../../components/page/Page.tsx";
import { useQuery } from "../../state/workspace/queries.ts";
import { useClient, useMe } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { confirmThen, openDialog } from "../../ui/Dialog.tsx";
import { Form } from "../../ui/Form.tsx";
import { TextField } from "../../ui/fields.tsx";
import { Loaded } from "../../ui/states.tsx";
import { showSecret } from "./Tokens.tsx";

function showSigningSecret({ secret }: { secret?: string | undefined }): void {
  const advice = "Give it to the function as ROOMCALL_SIGNING_SECRET. It is not shown again.";
  if (secret) showSecret("Its signing secret", advice, secret);
}

/** Where the server posts the turns of an agent that is a serverless function. */
export function Endpoint({ agent }: { agent: Actor }): ReactNode {
  const client = useClient();
  const { handle } = agent;
  const isKeeper = keeps(useMe(), agent);
  const query = useQuery("endpoint.get", { handle });

  const set = (): void =>
    openDialog(`The URL of @${handle}`, (close) => (
      <Form
        submit="Save"
        onCancel={close}
        onSubmit={(field) =>
          client
            .call("endpoint.set", { handle, url: field("url") })
            .then(showSigningSecret)
            .then(close)
        }
      >
        <TextField label="Address" name="url" type="url" hint="It is sent all that the agent is asked." required />
      </Form>
    ));
  const rotate = (): void => {
    const text = "It gets a new secret. Calls carry the old signature too for a day.";
    confirmThen({ title: "Rotate its signing secret?", text, action: "Rotate" }, () =>
      client.call("endpoint.rotate", { handle }).then(showSigningSecret),
    );
  };
  const remove = (): void => {
    const text = "Its work waits until it connects or has a URL again.";
    confirmThen({ title: "Stop posting its turns?", text, action: "Remove" }, () =>
      client.call("endpoint.remove", { handle }),
    );
  };

  return (
    <Section
      title="URL"
      lead="For a serverless function: the server posts each turn there, and the response is the reply."
    >
      <Loaded query={query}>
        {({ endpoint }) => (
          <>
            {endpoint && (
              <p>
                Its turns go to <strong>{endpoint.origin}</strong>, as @{endpoint.createdBy} set it.
              </p>
            )}
            {!endpoint && !isKeeper && <p className="hint">It has none. Its keepers and admins can set one.</p>}
            <div className="row wrap">
              {isKeeper && <Button onClick={set}>{endpoint ? "Change the URL" : "Set a URL"}</Button>}
              {isKeeper && endpoint && <Button onClick={rotate}>New secret</Button>}
              {endpoint && (
                <Button variant="danger" onClick={remove}>
                  Remove the URL
                </Button>
              )}
            </div>
          </>
        )}
      </Loaded>
    </Section>
  );
}
