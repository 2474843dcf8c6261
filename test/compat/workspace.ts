import { callHttp } from "../../client/sdk/index.ts";

export const PASSWORD = "a password for this fixture";

export type Read = [as: string, operation: string, input?: object];

/** Puts every kind of record that people and agents make in a workspace. Gives the reads that show them all. */
export async function fillWithEverything(url: string, adminToken: string) {
  const tokens: Record<string, string> = { admin: adminToken };
  const call = (as: string, name, input = {}) => callHttp({ url, token: tokens[as] }, name, input) as Promise<never>;
  const take = async (agent: string, more = {}) => {
    const { turn } = await call(agent, "delivery.next", { waitMs: 5000, ...more });
    return { deliveryId: turn.deliveryId, attempt: turn.attempt };
  };

  await call("admin", "team.create", { name: "Data" });
  const { url: link } = await call("admin", "invitation.create");
  tokens.ana = (
    await call("nobody", "invitation.accept", { code: link.split("#")[1], handle: "ana", password: PASSWORD })
  ).token;
  await call("admin", "invitation.create", { teams: ["Data"] });
  tokens.dee = (await call("admin", "actor.create", { handle: "dee", kind: "person", team: "Data" })).token;
  for (const handle of ["planner", "coder", "tester", "flaky", "absent", "guarded", "reviewer"]) {
    const foreign = ["guarded", "reviewer"].includes(handle) && {
      team: "Data",
      access: "workspace",
      takesWorkFrom: "team",
    };
    tokens[handle] = (
      await call("admin", "actor.create", { handle, kind: "agent", description: `Scripted ${handle}`, ...foreign })
    ).token;
  }
  await call("admin", "actor.update", { handle: "coder", maxTurnsPerDay: 100, maxCostUsdPerDay: 20 });
  await call("admin", "storage.setAllowance", { handle: "coder", bytesPerDay: 1e10 });
  const members = Object.keys(tokens);
  const limits = { maxRepeats: 1, maxChainCostUsd: 5 };
  const { room } = await call("ana", "room.create", {
    kind: "task",
    objective: "Mend the report",
    reference: "T-1",
    members,
    limits,
  });
  const roomId = room.id;
  await call("ana", "room.create", { kind: "direct", members: ["admin"] });
  await call("ana", "room.create", {
    kind: "group",
    name: "Short-lived",
    visibility: "team",
    settings: { retentionDays: 30 },
  });
  const say = (text: string, more = {}) => call("ana", "message.post", { roomId, text, ...more });

  const { file } = await call("ana", "file.create", {
    roomId,
    name: "report.sql",
    text: "SELECT on_hand\r\nFROM stock;",
  });
  const keyed = { roomId, text: "@admin the zebra totals are off: 漢字 🙂", files: [file.id], key: "first" };
  const { message } = await call("ana", "message.post", keyed);
  await call("admin", "reaction.add", { messageId: message.id, emoji: "👍" });
  const { message: typo } = await say("A tpyo");
  await call("ana", "message.delete", { messageId: (await say("Never mind")).message.id });
  await call("ana", "memory.setRetention", { scope: "room", roomId, namespace: "scratch", ttlMs: 86_400_000 });
  for (const scope of ["private", "team", "workspace"])
    await call("ana", "memory.save", { scope, text: `A ${scope} fact about totals` });
  const named = { scope: "room", roomId, name: "ledger", kind: "decision", pinned: true };
  await call("ana", "memory.save", { ...named, text: "Totals leave out reserved stock", value: { step: 1 } });
  const { memory } = await call("ana", "memory.save", { ...named, value: { step: 2 } });

  // A retry, activity, an ask, an answered question, a held loop, and then an open question.
  const { deliveries } = await say("@planner mend the totals");
  await call("planner", "delivery.release", await take("planner"));
  const planning = await take("planner");
  await call("planner", "activity.post", { ...planning, kind: "tool_call", tool: "search", text: "totals" });
  const asking = call("planner", "delivery.ask", { ...planning, to: "coder", text: "Which query?" });
  await call("coder", "delivery.complete", { ...(await take("coder")), text: "report.sql", usage: { costUsd: 0.25 } });
  await asking;
  const { question } = await call("planner", "question.ask", {
    ...planning,
    text: "Which way?",
    options: ["Left", "Right"],
  });
  await call("ana", "question.answer", { questionId: question.id, option: "Left" });
  for (const _ of ["is queued", "is held"]) await call("planner", "message.post", { roomId, text: "@absent again" });
  await call("planner", "delivery.complete", { ...planning, text: "Shall I go on?", question: true });

  // Work that failed, work that is postponed, work that needs allowing, and a transfer.
  const failed = (await say("@flaky first")).deliveries[0];
  await call("flaky", "delivery.fail", { ...(await take("flaky")), error: "It broke", retry: false });
  await call("ana", "inbox.dismiss", { deliveryId: failed.id });
  await say("@flaky second");
  await call("flaky", "delivery.fail", { ...(await take("flaky")), error: "Overloaded", retryAfterMs: 60_000 });
  await say("@guarded look too");
  await say("@coder run the tests");
  await call("coder", "delivery.transfer", { ...(await take("coder")), to: "tester", note: "Yours", mode: "speed" });

  // A batch of allowed work, an edit of what agents have read, a fresh start, and a room that was deleted.
  const review = await say("@reviewer read the query");
  await call("dee", "delivery.allow", { deliveryId: review.deliveries[0].id, scope: "room" });
  await say("@reviewer and its index");
  await call("reviewer", "delivery.complete", { ...(await take("reviewer", { batch: true })), text: "Both are sound" });
  await call("ana", "message.edit", { messageId: typo.id, text: "A typo" });
  await call("ana", "agent.reset", { roomId, handle: "reviewer" });
  const { room: mistake } = await call("ana", "room.create", { kind: "group", name: "A mistake" });
  await call("ana", "room.delete", { roomId: mistake.id });

  const record = { objective: "Mend the report", nextAction: "Correct the query", constraints: ["Read only"] };
  const { handoff, revision } = await call("ana", "handoff.create", {
    roomId,
    title: "The report",
    to: "admin",
    record,
  });
  const one = { handoffId: handoff.id };
  await call("ana", "handoff.grant", { ...one, handle: "coder", access: "write" });
  await call("admin", "handoff.accept", one);
  await call("ana", "handoff.annotate", { ...one, text: "Still open" });
  const files = [{ name: "report.sql", text: "SELECT on_hand - reserved\nFROM stock;" }];
  await call("admin", "handoff.continue", {
    ...one,
    expectedRevisionId: revision.id,
    record: { nextAction: "Deploy" },
    files,
  });
  await call("admin", "handoff.redact", { ...one, item: message.id });
  const small = await call("ana", "handoff.create", { roomId, title: "The index", to: "admin", record });
  await call("admin", "handoff.decline", { handoffId: small.handoff.id, reason: "Not this week" });

  const [{ id: deliveryId, chainId }] = deliveries;
  const reads: Read[] = [
    ["admin", "actor.list"],
    ["admin", "team.list"],
    ["admin", "invitation.list"],
    ["admin", "token.list", { handle: "coder" }],
    ["admin", "audit.list"],
    ["admin", "mention.list"],
    ["admin", "agent.stats", { handle: "coder" }],
    ["admin", "allowance.list", { handle: "reviewer" }],
    ["admin", "room.listAll"],
    ["ana", "message.post", keyed],
    ["ana", "room.list"],
    ["ana", "room.get", { roomId }],
    ["ana", "room.events", { roomId }],
    ["ana", "delivery.list", { roomId }],
    ["ana", "chain.get", { chainId }],
    ["ana", "activity.list", { deliveryId }],
    ["ana", "context.get", { deliveryId }],
    ["ana", "question.get", { questionId: question.id }],
    ["ana", "inbox.list"],
    ["ana", "file.read", { fileId: file.id }],
    ["ana", "message.search", { query: "zebras" }],
    ["ana", "memory.list"],
    ["ana", "memory.history", { memoryId: memory.id }],
    ["ana", "memory.namespaces"],
    ["ana", "memory.search", { query: "reserved" }],
    ["ana", "transfer.list", { roomId }],
    ["ana", "handoff.get", one],
    ["ana", "handoff.revisions", one],
    ["ana", "handoff.readFile", { ...one, name: "report.sql" }],
    ["ana", "handoff.verify", one],
  ];
  return { tokens, roomId, chainId, handoffId: handoff.id, reads };
}
