import { type ReactNode, useState } from "react";
import { Page, Section } from "../../components/page/Page.tsx";
import { useClient, useMe } from "../../state/workspace/workspace.ts";
import { Form } from "../../ui/Form.tsx";
import { TextField } from "../../ui/fields.tsx";
import { Notice } from "../../ui/Notice.tsx";

/** Where `roomcall login` sends a person. */
export default function TerminalPage(): ReactNode {
  const client = useClient();
  const { handle } = useMe();
  const [approved, setApproved] = useState<{ name: string }>();
  return (
    <Page title="Sign in a terminal" narrow>
      {approved ? (
        <Notice>Done. Go back to your terminal. Its token is listed in your account as “{approved.name}”.</Notice>
      ) : (
        <Section
          title="Enter the code"
          lead={`The terminal that shows it gets a token, and can do all that @${handle} can.`}
        >
          <Notice tone="attention">
            Enter only a code that you got by running roomcall login yourself, never one that someone sent you.
          </Notice>
          <Form
            submit="Approve"
            onSubmit={(field) => client.call("login.approve", { userCode: field("code") }).then(setApproved)}
          >
            <TextField
              label="Code"
              name="code"
              data-field="userCode"
              placeholder="XXXX-XXXX"
              autoComplete="off"
              autoCapitalize="characters"
              required
              autoFocus
            />
          </Form>
        </Section>
      )}
    </Page>
  );
}
