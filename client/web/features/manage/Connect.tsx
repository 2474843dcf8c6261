import { CircleCheck, LoaderCircle } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { type AgentAddress, mcpConfigurations, type Recipe, runCommands } from "../../../../shared/connect.ts";
import { SECOND_MS } from "../../../../shared/limits.ts";
import type { Credential, ListedActor } from "../../../sdk/index.ts";
import { CodeBlock } from "../../components/markdown/CodeBlock.tsx";
import { Section } from "../../components/page/Page.tsx";
import { useList, useQuery } from "../../state/workspace/queries.ts";
import { Choices } from "../../ui/fields.tsx";
import { Notice } from "../../ui/Notice.tsx";

const METHODS = { run: "Command", sdk: "SDK", mcp: "MCP", token: "Token" };

const RECIPES: Record<keyof typeof METHODS, (address: AgentAddress) => Recipe[]> = {
  run: runCommands,
  sdk: (address) => [
    {
      title: "Your own code",
      where: "as agent.mjs, in the clone or where roomcall is installed",
      text: sdkSnippet(address),
    },
  ],
  mcp: mcpConfigurations,
  token: ({ token }) => [{ title: "Its token", where: "for ROOMCALL_TOKEN or a Bearer header", text: token }],
};

function sdkSnippet({ url, token }: AgentAddress): string {
  return `import { connect } from "roomcall";

const agent = await connect({
  url: ${JSON.stringify(url)},
  token: ${JSON.stringify(token)},
});
agent.onTurn(async (turn) => "You said: " + turn.message.text);`;
}

/** A token that was just made. With no `credential`, it is the first of a new agent. */
export interface FreshToken {
  token: string;
  credential?: Credential;
}

/** Carries a new agent's token to its page, by handle: in memory, and never in the address or the history. */
export const newAgentTokens = new Map<string, FreshToken>();

/** The token that was just made for an agent. It is forgotten on leaving the page. */
export function useFreshToken(handle: string): [fresh: FreshToken | undefined, setFresh: (fresh: FreshToken) => void] {
  const fresh = useState(() => newAgentTokens.get(handle));
  useEffect(() => void newAgentTokens.delete(handle), [handle]);
  return fresh;
}

/** How this very token stands. The agent's presence would not do, since that may come from another token. */
function useTokenState(
  { handle, presence }: ListedActor,
  made: Credential | undefined,
): "waiting" | "connected" | "revoked" {
  const { data, refetch } = useList("token.list", { handle });
  const [seen, setSeen] = useState<Credential>();
  const id = made?.id ?? seen?.id ?? data?.credentials[0]?.id;
  const listed = data?.credentials.find((credential) => credential.id === id);
  if (listed && (!seen || (listed.listening && !seen.listening))) setSeen(listed);
  // Nothing is pushed when a worker takes up a token.
  useEffect(() => {
    const poll = setInterval(() => document.hidden || refetch(), 2 * SECOND_MS);
    return () => clearInterval(poll);
  }, [refetch]);

  if (data && seen && !listed) return "revoked";
  // A worker that polls does not listen during a turn.
  return listed?.listening || (seen?.listening && presence === "busy") ? "connected" : "waiting";
}

/** Takes each token under a `key` of its own. */
export function Connect({ agent, token, credential }: { agent: ListedActor } & FreshToken): ReactNode {
  const command = useQuery("server.get", {}).data?.command;
  const [method, setMethod] = useState<keyof typeof METHODS>("run");
  const top = useRef<HTMLDivElement>(null);
  const state = useTokenState(agent, credential);
  const waiting = state === "waiting";

  useEffect(() => top.current?.focus(), []);
  if (state === "revoked") return null;

  return (
    <div ref={top} className="card connect" tabIndex={-1}>
      <Section title="Connect it" lead="These hold its token, which is not shown again once you leave this page.">
        <Choices label="Connect with" options={METHODS} value={method} onChange={setMethod} />
        {RECIPES[method]({ url: location.origin, token, command }).map(({ title, where, text }) => (
          <CodeBlock key={title} code={text} language={method === "sdk" ? "js" : ""} title={`${title} (${where})`} />
        ))}
        {method !== "mcp" && (
          <Notice tone={waiting ? "neutral" : "good"} icon={waiting ? LoaderCircle : CircleCheck}>
            {waiting
              ? `Waiting for @${agent.handle} to connect${credential ? " with this token" : ""}…`
              : `@${agent.handle} is connected. Mention it in a room.`}
          </Notice>
        )}
      </Section>
    </div>
  );
}
