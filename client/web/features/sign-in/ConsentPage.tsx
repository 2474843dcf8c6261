import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { type HostRequest, OAUTH_PATH } from "../../../../shared/oauth.ts";
import { keeps } from "../../../../shared/rights.ts";
import { postToRoute } from "../../state/workspace/post.ts";
import { useLoad } from "../../state/workspace/queries.ts";
import { useActors, useMe } from "../../state/workspace/workspace.ts";
import { Form } from "../../ui/Form.tsx";
import { Select } from "../../ui/fields.tsx";
import { Notice } from "../../ui/Notice.tsx";
import { PressGuard } from "../../ui/PressGuard.tsx";
import { describeError } from "../../ui/refusals.ts";
import { Loading } from "../../ui/states.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { AuthLayout } from "./AuthLayout.tsx";

/** Where an MCP host sends a person, to be let in by OAuth. */
export function ConsentPage(): ReactNode {
  const query = location.search;
  const { data, error } = useLoad(query, () => postToRoute<HostRequest>(`${OAUTH_PATH}/describe`, { query }));
  if (data) return <Consent host={data} query={query} />;
  if (error) {
    return (
      <AuthLayout title="This host cannot connect" lead={describeError(error)}>
        <Link href="/" className="button primary">
          Go to Roomcall
        </Link>
      </AuthLayout>
    );
  }
  return (
    <main className="auth-layout">
      <Loading />
    </main>
  );
}

function Consent({ host, query }: { host: HostRequest; query: string }): ReactNode {
  const me = useMe();
  const [handle, setHandle] = useState(me.handle);
  const [isDecided, setDecided] = useState(false);
  const agents = [...useActors().values()].filter(
    (actor) => actor.kind === "agent" && actor.active && keeps(me, actor),
  );
  const options = Object.fromEntries([
    [me.handle, `Yourself (@${me.handle})`],
    ...agents.map((agent) => [agent.handle, `The agent @${agent.handle}`]),
  ]);

  async function decide(as: string | null): Promise<void> {
    const { url } = await postToRoute<{ url: string }>(`${OAUTH_PATH}/decide`, { query, handle: as });
    // An app's own address opens that app, and leaves this page where it is.
    setDecided(true);
    location.replace(url);
  }

  if (isDecided) return <AuthLayout title={`Back to ${host.name}`} lead="You can close this page." />;
  const lead = `It could read and write in the rooms, Memories and handoffs of @${handle}, until you disconnect it on your account page.`;
  return (
    <AuthLayout title={`Connect ${host.name}?`} lead={lead}>
      <dl className="consent-facts">
        <dt className="hint">Its name is vouched for by</dt>
        <dd>{host.publisher ? <strong>{host.publisher}</strong> : "Nobody. The host chose it itself."}</dd>
        <dt className="hint">It redirects you, with this access, to</dt>
        <dd>
          <strong>{host.destination}</strong>
          <div className="hint">{host.redirectUri}</div>
        </dd>
      </dl>
      <Notice tone="attention">
        {host.isLocal && "That is a program on this device, and any program can claim to be it. "}
        Go on only if you started this yourself, in that host.
      </Notice>
      <PressGuard showing={host.name}>
        <Form submit="Connect" onSubmit={() => decide(handle)} onCancel={() => runAction(() => decide(null))}>
          <Select
            label="Connect it as"
            options={options}
            value={handle}
            onChange={(event) => setHandle(event.target.value)}
          />
        </Form>
      </PressGuard>
    </AuthLayout>
  );
}
