import { type ReactNode, useEffect, useState } from "react";
import { Link, useLocation } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";
import { callHttp, hasCode, type Invitation } from "../../../sdk/index.ts";
import { type SignInMethods, useSignInMethods } from "../../state/workspace/sign-on.ts";
import { Button } from "../../ui/Button.tsx";
import { type FieldReader, Form } from "../../ui/Form.tsx";
import { TextField } from "../../ui/fields.tsx";
import { describeError } from "../../ui/refusals.ts";
import { Loading } from "../../ui/states.tsx";
import { AuthLayout } from "./AuthLayout.tsx";
import { Methods } from "./Methods.tsx";

/** Where a one-time link leads: to set up the server, to join it, or to choose a new password. */
export function JoinPage(): ReactNode {
  const code = useLocationProperty(() => location.hash.slice(1));
  const [found, setFound] = useState<{ invitation?: Invitation; error?: unknown }>({});
  const methods = useSignInMethods();
  useEffect(() => {
    if (code) callHttp({}, "invitation.get", { code }).then(setFound, (error) => setFound({ error }));
  }, [code]);

  if (code && found.invitation && methods)
    return <JoinForm code={code} methods={methods} invitation={found.invitation} />;
  if (code && !found.error) {
    return (
      <main className="auth-layout">
        <Loading />
      </main>
    );
  }
  const lead = code ? describeError(found.error) : "Its end is missing. Copy the whole link, with the part after #.";
  return (
    <AuthLayout title="This link does not work" lead={lead}>
      {hasCode(found.error, "unavailable") && <Button onClick={() => location.reload()}>Try again</Button>}
      <Link href="/" className="button primary">
        Go to sign in
      </Link>
    </AuthLayout>
  );
}

function wordsFor(
  { handle, createdBy, teams }: Invitation,
  { provider }: SignInMethods,
): { title: string; lead: string; submit: string } {
  if (handle && provider)
    return {
      title: `Sign in as @${handle}`,
      lead: "The way that you choose here signs you in from now on. Your other sessions, and the tokens made in them, will end.",
      submit: "Save and sign in",
    };
  if (handle)
    return {
      title: "Choose a password",
      lead: `You will sign in as @${handle}. Any sessions and tokens that an old password bought will end.`,
      submit: "Save and sign in",
    };
  if (!createdBy) {
    return {
      title: "Set up Roomcall",
      lead: "Create the first account. It is this server's admin.",
      submit: "Create account",
    };
  }
  return {
    title: "Join Roomcall",
    lead: `@${createdBy} invited you. Your team: ${teams.join(", ")}.`,
    submit: "Create account",
  };
}

function JoinForm({
  code,
  invitation,
  methods,
}: {
  code: string;
  invitation: Invitation;
  methods: SignInMethods;
}): ReactNode {
  const [, navigate] = useLocation();
  const { title, lead, submit } = wordsFor(invitation, methods);

  async function accept(field: FieldReader): Promise<void> {
    const names = !invitation.handle && {
      handle: field("handle").trim(),
      displayName: field("name").trim() || undefined,
    };
    await callHttp({}, "invitation.accept", { code, password: field("password"), ...names });
    navigate("/", { replace: true });
  }

  if (!methods.passwords && invitation.handle && !invitation.createdBy) {
    const recover = (): Promise<void> =>
      callHttp({}, "invitation.accept", { code }).then(() => navigate("/", { replace: true }));
    return (
      <AuthLayout title={title} lead="This link signs you in once, without the provider and without a password.">
        <Form submit="Sign in" onSubmit={recover} />
      </AuthLayout>
    );
  }
  return (
    <AuthLayout title={title} lead={lead}>
      <Methods methods={methods} purpose={{ returnTo: "/", invitation: code }}>
        <Form submit={submit} variant={methods.provider ? "plain" : "primary"} onSubmit={accept}>
          {!invitation.handle && (
            <>
              <TextField
                label="Your name"
                name="name"
                data-field="displayName"
                autoComplete="name"
                autoFocus={!methods.provider}
              />
              <TextField
                label="Handle"
                name="handle"
                hint="Others type it after @ to reach you. Use letters, digits, hyphens and underscores."
                autoComplete="username"
                autoCapitalize="none"
                required
              />
            </>
          )}
          <TextField
            label="Password"
            name="password"
            type="password"
            hint="At least 8 characters."
            autoComplete="new-password"
            minLength={8}
            required
          />
        </Form>
      </Methods>
    </AuthLayout>
  );
}
