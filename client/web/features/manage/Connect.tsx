import { CircleCheck, LoaderCircle } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { type AgentAddress, mcpConfigurations, type Recipe, runCommands } from "../../../../shared/connect.ts";
import type { ListedActor } from "../../../sdk/index.ts";
import { CodeBlock } from "../../components/markdown/CodeBlock.tsx";
import { Section } from "../../components/page/Page.tsx";
import { useQuery } from "../../state/workspace/queries.ts";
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

/** Carries a new agent's token to its page, by handle: in memory, and never in the address or the history. */
export const newAgentTokens = new Map<string, string>();

/** The token that was just made for an agent. It is forgotten on leaving the page. */
export function useFreshToken(handle: string): [token: string | undefined, setToken: (token: string) => void] {
  const fresh = useState(() => newAgentTokens.get(handle));
  useEffect(() => void newAgentTokens.delete(handle), [handle]);
  return fresh;
}

export function Connect({ agent, token }: { agent: ListedActor; token: string }): ReactNode {
  const command = useQuery("server.get", {}).data?.command;
  const [method, setMethod] = useState<keyof typeof METHODS>("run");
  const top = useRef<HTMLDivElement>(null);
  const waiting = agent.presence === "offline";

  // biome-ignore lint/correctness/useExhaustiveDependencies: each new token is brought into view
  useEffect(() => top.current?.focus(), [token]);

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
              ? `Waiting for @${agent.handle} to connect…`
              : `@${agent.handle} is connected. Mention it in a room.`}
          </Notice>
        )}
      </Section>
    </div>
  );
}
