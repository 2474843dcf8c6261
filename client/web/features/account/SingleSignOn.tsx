import type { ReactNode } from "react";
import type { Output } from "../../../sdk/index.ts";
import { Section } from "../../components/page/Page.tsx";
import { goToProvider } from "../../state/workspace/sign-on.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { Form } from "../../ui/Form.tsx";
import { formatMoment } from "../../ui/time.ts";

interface SingleSignOnProps {
  provider: string;
  link: Output<"sso.get">["link"];
  canUsePassword: boolean;
}

export function SingleSignOn({ provider, link, canUsePassword }: SingleSignOnProps): ReactNode {
  const client = useClient();
  const lead = link
    ? `Linked to ${link.email ?? "your account at the provider"} since ${formatMoment(link.createdAt)}.`
    : `Link your account, and you can sign in here with ${provider}.`;
  return (
    <Section title="Single sign-on" lead={lead}>
      {(!link || !canUsePassword) && (
        <Form
          submit={link ? "Link another account" : "Link your account"}
          variant="plain"
          onSubmit={() => goToProvider({ link: true, returnTo: "/account" })}
        />
      )}
      {link && canUsePassword && (
        <Form submit="Unlink" variant="plain" onSubmit={() => client.call("sso.unlink", {})} />
      )}
    </Section>
  );
}
