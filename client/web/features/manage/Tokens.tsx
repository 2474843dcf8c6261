import "./manage.css";
import { KeyRound, MonitorSmartphone, Plug, Plus, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { keeps } from "../../../../shared/rights.ts";
import type { Actor, Credential, Output } from "../../../sdk/index.ts";
import { CodeBlock } from "../../components/markdown/CodeBlock.tsx";
import { Section } from "../../components/page/Page.tsx";
import { useList } from "../../state/workspace/queries.ts";
import { useActor, useClient, useMe } from "../../state/workspace/workspace.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Button } from "../../ui/Button.tsx";
import { confirmThen, openDialog } from "../../ui/Dialog.tsx";
import { Form } from "../../ui/Form.tsx";
import { TextField } from "../../ui/fields.tsx";
import { Loaded } from "../../ui/states.tsx";
import { formatMoment } from "../../ui/time.ts";

/** Shows what the server will never show again, such as a token or an invitation link. */
export function showSecret(title: string, advice: string, secret: string): void {
  openDialog(title, (close) => (
    <div className="stack secret" data-shown-once>
      <p className="muted">{advice}</p>
      <CodeBlock code={secret} />
      <Button onClick={close}>Done</Button>
    </div>
  ));
}

interface TokensProps {
  handle: string;
  lead: string;
  /** A kind that the page lists elsewhere. */
  without?: Credential["kind"];
  /** By default the token is shown in a dialog. */
  onMade?(made: Output<"token.create">): void;
}

export function Tokens({ handle, lead, without, onMade }: TokensProps): ReactNode {
  const client = useClient();
  const query = useList("token.list", { handle });
  const me = useMe();
  const actor = useActor(handle);
  const agent = actor?.kind === "agent" ? actor : undefined;

  const isMine = handle === me.handle;

  function show({ token }: Output<"token.create">): void {
    const advice = `Copy it now: it is not shown again. Whoever has it acts as ${isMine ? "you" : `@${handle}`}.`;
    showSecret(isMine ? "Your new token" : `A new token for @${handle}`, advice, token);
  }

  function make(rotating: boolean): void {
    const title = rotating ? "Rotate tokens" : "New token";
    openDialog(title, (close) => (
      <Form
        submit={rotating ? "Rotate" : "Create token"}
        onCancel={close}
        onSubmit={async (field) => {
          const made = await client.call("token.create", { handle, name: field("name"), revokeOthers: rotating });
          close();
          (onMade ?? show)(made);
        }}
      >
        {rotating && (
          <p className="muted">
            {isMine ? "You get" : `@${handle} gets`} a new token. All the other tokens, and any connected hosts, stop
            working at once.
          </p>
        )}
        <TextField label="Where it will be used" name="name" placeholder="laptop" required />
      </Form>
    ));
  }

  function revoke({ id, kind, name }: Credential): void {
    const text =
      kind === "session"
        ? `That browser is signed out at once.${isMine ? " If it is this one, so are you." : ""}`
        : `Whatever uses “${name}” is disconnected at once.`;
    confirmThen({ title: `Revoke this ${kind}?`, text, action: "Revoke" }, () =>
      client.call("token.revoke", { credentialId: id }),
    );
  }

  return (
    <Section title="Tokens" lead={lead}>
      <Loaded query={query}>
        {({ credentials }) => (
          <>
            {credentials.some(({ kind }) => kind !== without) && (
              <ul className="list" aria-label="Tokens">
                {credentials
                  .filter(({ kind }) => kind !== without)
                  .map((credential) => (
                    <Row
                      key={credential.id}
                      credential={credential}
                      agent={agent}
                      onRevoke={() => revoke(credential)}
                    />
                  ))}
              </ul>
            )}
            {agent && !keeps(me, agent) ? (
              <p className="hint">Only its keepers and admins can make one. You can revoke any.</p>
            ) : (
              <div className="row wrap">
                <Button icon={Plus} onClick={() => make(false)}>
                  New token
                </Button>
                {credentials.some(({ kind }) => kind === "token") && (
                  <Button icon={RefreshCw} onClick={() => make(true)}>
                    Rotate
                  </Button>
                )}
              </div>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

interface RowProps {
  credential: Credential;
  /** Whose it is, if that is an agent. */
  agent: Actor | undefined;
  onRevoke(): void;
}

function Row({ credential: { kind, name, createdBy, createdAt }, agent, onRevoke }: RowProps): ReactNode {
  const maker = useActor(createdBy);
  const outlivesMaker = agent && maker && !(maker.active && keeps(maker, agent));
  const Icon = { token: KeyRound, endpoint: KeyRound, session: MonitorSmartphone, connection: Plug }[kind];
  const made = createdBy ? `Made by @${createdBy}` : "Its maker is not known";
  return (
    <li>
      <Icon className="muted" />
      <div className="grow">
        <div className="truncate">{kind === "session" ? "A signed-in browser or terminal" : name}</div>
        <div className="hint">
          {kind !== "session" && `${made} · `}Since {formatMoment(createdAt)}
        </div>
        {outlivesMaker && <Badge tone="attention">@{createdBy} is no longer a keeper</Badge>}
      </div>
      <Button compact variant="danger" onClick={onRevoke}>
        Revoke
      </Button>
    </li>
  );
}
