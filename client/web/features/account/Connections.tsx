import { Plug } from "lucide-react";
import type { ReactNode } from "react";
import type { Credential } from "../../../sdk/index.ts";
import { Section } from "../../components/page/Page.tsx";
import { useList } from "../../state/workspace/queries.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { confirmThen } from "../../ui/Dialog.tsx";
import { Loaded } from "../../ui/states.tsx";
import { formatMoment } from "../../ui/time.ts";

export function Connections(): ReactNode {
  const client = useClient();
  const query = useList("connection.list", {});
  const disconnect = ({ id, name }: Credential): void =>
    confirmThen(
      { title: "Disconnect this host?", text: `${name} loses its access at once.`, action: "Disconnect" },
      () => client.call("token.revoke", { credentialId: id }),
    );
  return (
    <Section
      title="Connected hosts"
      lead={`To connect an MCP host such as ChatGPT or Claude, give it the address ${location.origin}/mcp.`}
    >
      <Loaded query={query}>
        {({ connections }) =>
          connections.length > 0 && (
            <ul className="list" aria-label="Connected hosts">
              {connections.map((connection) => (
                <li key={connection.id}>
                  <Plug className="muted" />
                  <div className="grow">
                    <div className="truncate" title={connection.name}>
                      {connection.name}
                    </div>
                    <div className="hint">
                      As @{connection.handle} · Since {formatMoment(connection.createdAt)}
                    </div>
                  </div>
                  <Button compact variant="danger" onClick={() => disconnect(connection)}>
                    Disconnect
                  </Button>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}
