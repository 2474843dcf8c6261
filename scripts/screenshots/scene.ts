import { setTimeout as work } from "node:timers/promises";
import type { Client, Input } from "../../client/sdk/index.ts";
import { CONSENT_PAGE, OAUTH_PATH } from "../../shared/oauth.ts";
import type { Site } from "../../test/browser/site.ts";

const FINDING = `The retry sends a **new idempotency key**, so a timeout charges twice.

\`\`\`ts
const key = order.paymentKey ?? newKey(); // was: newKey()
await gateway.charge(order.total, { key });
\`\`\``;

const CHECKS = `| Suite | Passed | Time |
|---|--:|--:|
| checkout | 148 of 148 | 41 s |
| refunds | 62 of 62 | 12 s |`;

const QUERY = `-- Refunds of the past week, by reason
SELECT reason,
       COUNT(*) AS refunds,
       SUM(amount) AS total
FROM refunds
WHERE created_at >= current_date - 7
GROUP BY reason
ORDER BY total DESC;`;

export interface Scene {
  /** Whose screens are shown. */
  ana: Client;
  /** The task room's path, with three agents at work in it. */
  task: string;
  /** A room with a held loop. */
  loop: string;
  empty: string;
  invitation: string;
  /** Where an MCP host sends a person to ask for their consent. */
  consent: string;
  /** A room with a file, a reaction and an open approval. */
  question: string;
  /** A handoff that is offered to ana, with an annotation on a line of its file. */
  handoff: string;
  /** A handoff that ana has accepted and continued. */
  continued: string;
  purged: string;
}

/** Plays a scripted scene through the SDK, and leaves it in mid-air. The pauses only give the chain some shape. */
export async function playScene(site: Site): Promise<Scene> {
  await site.admin.call("team.create", { name: "payments" });
  const ana = await site.addPerson("ana", { displayName: "Ana", admin: true });
  const bo = await site.addPerson("bo", { displayName: "Bo", teams: ["payments"] });
  const agent = (handle: string, displayName: string, description: string): Promise<Client> =>
    site.addAgent(handle, { displayName, description });
  const planner = await agent("planner", "Planner", "Breaks a task down and asks the right agent");
  const coder = await agent("coder", "Coder", "Reads the code and writes patches");
  const tester = await agent("tester", "Tester", "Runs the suites on a branch");
  await agent("scribe", "Scribe", "Writes release notes");

  const room = async (name: string, input: Partial<Input<"room.create">> = {}): Promise<string> =>
    (await ana.call("room.create", { kind: "group", name, members: ["bo", "planner", "coder"], ...input })).room.id;
  const task = await room("Double charge at checkout", {
    kind: "task",
    members: ["bo", "planner", "coder", "tester", "scribe"],
    objective: "Find why some orders are charged twice, and ship a tested fix.",
    reference: "PAY-482",
  });
  const loop = await room("Flaky deploy", {
    kind: "task",
    objective: "Make the deploy pass.",
    limits: { maxRepeats: 1 },
  });
  const review = await room("Refund report", { kind: "task", objective: "A weekly report of refunds, by reason." });
  await ana.call("room.update", { roomId: review, status: "in_review", owner: "bo" });
  await ana.call("room.update", { roomId: loop, status: "blocked" });
  const empty = await room("Design", { visibility: "workspace" });
  const releases = await room("Releases", { visibility: "workspace" });
  await bo.call("room.create", { kind: "group", name: "Payments on call", visibility: "workspace" });
  for (const handle of ["bo", "coder"]) await ana.call("room.create", { kind: "direct", members: [handle] });

  await planner.onTurn(async ({ roomId, kind, approval }) => {
    if (roomId === releases) return (await approval("Ship 2.4 to all customers?")) ? "Shipped." : "Not shipped.";
    await work(700);
    if (roomId === loop) return "@coder try the deploy again.";
    return kind === "request"
      ? "@coder find where a payment can be sent twice."
      : "@tester run the payment suites on that fix.";
  });
  await coder.onTurn(async (turn) => {
    if (turn.roomId === loop) return work(900, "It timed out again.");
    if (turn.attempt === 1) throw await work(600, new Error("The sandbox ran out of memory"));
    await turn.activity("thought", "Both charges follow a gateway timeout, so the retry is the suspect.");
    await turn.activity("tool_call", { pattern: "gateway.charge", path: "src/checkout" }, { tool: "grep" });
    await turn.activity("tool_result", "src/checkout/pay.ts:41", { tool: "grep" });
    return work(2100, FINDING);
  });
  const testing = new Promise<void>((resolve) => {
    void tester.onTurn(async (turn) => {
      await turn.activity("tool_call", "npm test -- payments", { tool: "shell" });
      resolve();
      // Drafts are not stored, so the stream is kept going for pages that open later.
      turn.stream(`${CHECKS}\n\nBoth pass. Now replaying the orders that were`);
      while (!turn.signal.aborted) await work(200).then(() => turn.stream(""));
    });
  });

  await ana.call("message.post", { roomId: loop, text: "@planner get the deploy through." });
  await bo.call("message.post", {
    roomId: task,
    text: "Three customers were charged twice overnight, each after a timeout.",
  });
  await ana.call("message.post", {
    roomId: task,
    text: "@planner take this one, please. @scribe draft a note for them.",
  });
  await testing;
  await leaveRecords(ana, task, releases);
  const handoff = await offerHandoff(bo, ana, review);
  const purged = await purgeHandoff(ana, review);
  const { url: invitation } = await ana.call("invitation.create");
  return {
    ana,
    invitation,
    consent: await askForConsent(site),
    handoff,
    purged,
    continued: await continueHandoff(bo, ana, review),
    question: `/rooms/${releases}`,
    task: `/rooms/${task}`,
    loop: `/rooms/${loop}`,
    empty: `/rooms/${empty}`,
  };
}

/** Gives the other screens something to show. */
async function leaveRecords(ana: Client, task: string, releases: string): Promise<void> {
  const notes = await ana.upload(releases, { name: "release-notes.md", content: "Fixes a double charge." });
  const { message } = await ana.call("message.post", {
    roomId: releases,
    text: "@planner release this.",
    files: [notes.id],
  });
  await ana.call("reaction.add", { messageId: message.id, emoji: "👍" });
  await ana.call("memory.save", { scope: "room", roomId: task, text: "The gateway times out after 30 seconds." });
  await ana.call("schedule.create", { roomId: releases, text: "@planner what is ready?", cron: "0 9 * * MON" });
  await ana.call("webhook.createIncoming", { roomId: releases, name: "GitHub", format: "github", to: ["planner"] });
}

async function askForConsent({ url }: Site): Promise<string> {
  const redirect = "https://host.example/callback";
  const host = { client_name: "Chat", redirect_uris: [redirect], token_endpoint_auth_method: "none" };
  const response = await fetch(`${url}${OAUTH_PATH}/register`, { method: "POST", body: JSON.stringify(host) });
  const query = new URLSearchParams({
    client_id: ((await response.json()) as { client_id: string }).client_id,
    redirect_uri: redirect,
    response_type: "code",
    code_challenge: "x".repeat(43),
    code_challenge_method: "S256",
  });
  return `${CONSENT_PAGE}?${query}`;
}

/** Gives its path. */
async function offerHandoff(from: Client, to: Client, roomId: string): Promise<string> {
  const { handoff } = await from.call("handoff.create", {
    roomId,
    title: "Weekly refund report",
    to: to.actor.handle,
    record: { objective: "A weekly report of refunds.", nextAction: "Check the totals against the ledger." },
    files: [{ name: "refunds.sql", text: QUERY }],
  });
  await to.call("handoff.annotate", {
    handoffId: handoff.id,
    anchor: { file: "refunds.sql", line: 4 },
    text: "This adds euros to dollars. It should be `amount_eur`.",
  });
  return `/handoffs/${handoff.id}`;
}

async function continueHandoff(from: Client, to: Client, roomId: string): Promise<string> {
  const sample = await to.upload(roomId, { name: "ledger.csv", content: "reason,total\nlate,120" });
  await to.call("message.post", { roomId, text: "The totals should match this.", files: [sample.id] });
  const { handoff, revision } = await from.call("handoff.create", {
    roomId,
    title: "Refunds in euros",
    to: to.actor.handle,
    record: { objective: "Report refunds in one currency.", nextAction: "Convert the amounts." },
    files: [{ name: "refunds.sql", text: QUERY }],
  });
  await to.call("handoff.accept", { handoffId: handoff.id });
  await to.call("handoff.continue", {
    handoffId: handoff.id,
    expectedRevisionId: revision.id,
    record: { nextAction: "Schedule the report." },
    files: [{ name: "refunds.sql", text: QUERY.replace("SUM(amount)", "SUM(amount_eur)") }],
  });
  return `/handoffs/${handoff.id}`;
}

async function purgeHandoff(admin: Client, roomId: string): Promise<string> {
  const record = { objective: "List last week's refunds.", nextAction: "Mail the list." };
  const { handoff } = await admin.call("handoff.create", { roomId, title: "Refund list", to: "bo", record });
  await admin.call("handoff.purge", { handoffId: handoff.id, reason: "It held card numbers." });
  return `/handoffs/${handoff.id}`;
}
