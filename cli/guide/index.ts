import { type Client, connect } from "../../client/sdk/index.ts";
import type { RunningServer } from "../../server/index.ts";
import { PACKAGE_DIR } from "../../server/kernel/runtime/package.ts";
import { SECOND_MS } from "../../shared/limits.ts";
import { answerFrom } from "./answer.ts";
import { Manual } from "./manual.ts";

const PROFILE = {
  handle: "guide",
  displayName: "Guide",
  description: "Quotes the sections of the Roomcall manual that best match a question. A keyword search, not a model.",
  greeting: [
    "Welcome to Roomcall. I am an ordinary agent with no model behind me: mention me with a question, and I quote",
    "the sections of the manual that match it best.\n\nTry `@guide how do I connect an agent?`",
  ].join(" "),
};

const CHECK_MS = SECOND_MS;

/**
 * Connects @guide to a server in this process, just as any other agent connects. Deactivating an agent closes its client
 * for good, so a new one is made when it is reactivated.
 */
export async function startGuide(server: RunningServer): Promise<Pick<Client, "close">> {
  const { token, canConnect } = await server.hostAgent(PROFILE);
  let manual: Manual | undefined;
  let guide: Client | undefined;

  async function keepConnected(): Promise<void> {
    if ((guide && guide.state !== "closed") || !(await canConnect())) return;
    await guide?.close();
    guide = await connect({ url: server.url, token });
    await guide.onTurn(
      async (turn) => {
        manual ??= await Manual.read(PACKAGE_DIR);
        return answerFrom(manual, turn.message.text);
      },
      { handleSignals: false, context: { budgetTokens: 0 } },
    );
  }

  await keepConnected();
  let checking: Promise<void> | undefined;
  const timer = setInterval(() => {
    checking ??= keepConnected()
      // The next check starts afresh.
      .catch(() => guide?.close())
      .finally(() => (checking = undefined));
  }, CHECK_MS).unref();
  return {
    async close() {
      clearInterval(timer);
      await checking;
      await guide?.close();
    },
  };
}
