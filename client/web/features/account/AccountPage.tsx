import { LogOut } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Page, Section } from "../../components/page/Page.tsx";
import { useQuery } from "../../state/workspace/queries.ts";
import { signOut } from "../../state/workspace/session.ts";
import { useSignInMethods } from "../../state/workspace/sign-on.ts";
import { useMe, useWorkspace } from "../../state/workspace/workspace.ts";
import { hasSavedBy } from "../../store/saved.ts";
import { Button } from "../../ui/Button.tsx";
import { confirmThen } from "../../ui/Dialog.tsx";
import { EditForm } from "../../ui/EditForm.tsx";
import type { Edits } from "../../ui/edits.ts";
import { type FieldReader, Form } from "../../ui/Form.tsx";
import { Choices, TextArea, TextField } from "../../ui/fields.tsx";
import { chooseTheme, savedTheme, THEMES } from "../../ui/theme.ts";
import { runAction, toast } from "../../ui/toasts.tsx";
import { Tokens } from "../manage/Tokens.tsx";
import { Connections } from "./Connections.tsx";
import { Notifications } from "./Notifications.tsx";
import { SingleSignOn } from "./SingleSignOn.tsx";

export default function AccountPage(): ReactNode {
  const { client, actors } = useWorkspace();
  const me = useMe();
  const [theme, setTheme] = useState(savedTheme);
  const profile = { displayName: me.displayName, description: me.description };
  const methods = useSignInMethods();
  const { data: signOn } = useQuery("sso.get", {});
  const showsPassword = methods?.passwords !== false && (!signOn?.link || signOn.hasPassword);

  async function saveProfile({ displayName, description }: Edits<typeof profile>): Promise<void> {
    await client.call("actor.update", {
      handle: me.handle,
      displayName: displayName?.to,
      description: description?.to,
    });
    await actors.refresh();
    toast("Profile saved");
  }

  async function changePassword(field: FieldReader, form: HTMLFormElement): Promise<void> {
    await client.call("password.change", { current: field("current"), password: field("password") });
    form.reset();
    toast("Password changed");
  }

  function askToSignOut(): void {
    const text = "You have drafts or unsent messages in this browser. Signing out erases them.";
    const run = (): Promise<void> => signOut(me.handle);
    if (hasSavedBy(me.handle)) confirmThen({ title: "Sign out?", text, action: "Erase and sign out" }, run);
    else void runAction(run);
  }

  const leave = (
    <Button icon={LogOut} onClick={askToSignOut}>
      Sign out
    </Button>
  );
  return (
    <Page title="Your account" actions={leave} narrow>
      <Section title="Profile" lead={`You are @${me.handle}. Your team: ${me.teams.join(", ")}.`}>
        <EditForm saved={profile} submit="Save profile" onSave={saveProfile}>
          {(form) => (
            <>
              <TextField label="Name" required {...form.text("displayName")} />
              <TextArea
                label="What you do"
                hint="Agents read this to decide whom to ask."
                {...form.text("description")}
              />
            </>
          )}
        </EditForm>
      </Section>
      <Notifications />
      <Section title="Appearance" lead="For this browser.">
        <Choices
          label="Theme"
          options={THEMES}
          value={theme}
          onChange={(chosen) => {
            chooseTheme(chosen);
            setTheme(chosen);
          }}
        />
      </Section>
      {methods?.provider && signOn && (
        <SingleSignOn
          provider={methods.provider}
          link={signOn.link}
          canUsePassword={methods.passwords && signOn.hasPassword}
        />
      )}
      {showsPassword && (
        <Section
          title="Password"
          lead="Changing it signs you out everywhere else, and ends the tokens that the old one bought: those that you made here or with roomcall login. Notifications that were set up elsewhere are turned off."
        >
          <Form submit="Change password" variant="plain" onSubmit={changePassword}>
            <div className="field-pair">
              <TextField
                label="Current password"
                name="current"
                type="password"
                autoComplete="current-password"
                required
              />
              <TextField
                label="New password"
                name="password"
                type="password"
                autoComplete="new-password"
                minLength={8}
                required
              />
            </div>
          </Form>
        </Section>
      )}
      <Connections />
      <Tokens
        without="connection"
        handle={me.handle}
        lead="A token lets the command line, a script or an MCP host act as you."
      />
    </Page>
  );
}
