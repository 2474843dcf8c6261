import { describe, expect, test } from "vitest";
import { RECORD, refusal, startHandoff } from "../support/handoffs.ts";
import { query } from "../support/stored.ts";
import { openRoom } from "../support/world.ts";

describe("the record", () => {
  test("a record that lacks something is refused, naming each missing field", async () => {
    const { ana, roomId } = await openRoom();
    const create = (record: unknown) =>
      refusal(ana.call("handoff.create", { roomId, title: "T", to: "scout", record: record as never }));

    expect(await create({})).toBe("invalid: record.objective: is required; record.nextAction: is required");
    expect(await create({ ...RECORD, objective: {}, nextAction: " " })).toMatch(
      /objective.summary: is required.*nextAction.*blank/,
    );
    expect(await create({ ...RECORD, decisions: ["a", { rationale: "b" }] })).toMatch(
      /record.decisions.1.summary: is required/,
    );
    expect(await create({ ...RECORD, nextActon: "x" })).toMatch(/nextActon/);
    expect((await ana.call("handoff.list")).handoffs).toEqual([]);
  });

  test("plain strings stand for summaries, constraints and work in progress, and fields left out carry over", async () => {
    const record = { ...RECORD, currentState: "Half way", decisions: ["Use SQL"], constraints: ["Read only"] };
    const { ana, handoffId, revision } = await startHandoff({ record });
    expect(revision.record).toMatchObject({
      objective: { summary: RECORD.objective },
      currentState: { inProgress: ["Half way"], complete: [] },
      decisions: [{ summary: "Use SQL", status: "active" }],
      constraints: [{ kind: "other", text: "Read only" }],
      ownership: { nextActor: { id: "agent:fixer", type: "agent" } },
    });

    const next = await ana.call("handoff.continue", {
      handoffId,
      expectedRevisionId: revision.id,
      record: { nextAction: "Ship" },
    });
    expect(next.revision.record).toEqual({ ...revision.record, nextAction: { summary: "Ship" } });
    expect(next.revision).toMatchObject({ number: 2, parentHash: revision.hash, snapshot: revision.snapshot });
  });

  test("HAND-3: a next actor that the sender chose carries over, and the default one follows the handoff", async () => {
    const { ana, handoffId, revision } = await startHandoff();
    const nextActor = { id: "service:ci", type: "service" };
    let head = revision;
    async function nextActorAfter(record: object) {
      head = (await ana.call("handoff.continue", { handoffId, expectedRevisionId: head.id, record })).revision;
      return head.record.ownership.nextActor;
    }

    await ana.call("handoff.offer", { handoffId, to: "scout" });
    expect(await nextActorAfter({})).toMatchObject({ id: "agent:scout" });
    await nextActorAfter({ ownership: { nextActor } });
    expect(await nextActorAfter({ nextAction: "Ship" })).toEqual(nextActor);
  });

  test("HAND-4: a plain string is an open review item, which displaces no other and is not added twice", async () => {
    const { ana, handoffId, revision } = await startHandoff({ record: { ...RECORD, openReview: ["Totals", "Dates"] } });

    const record = { openReview: ["Units", "Dates"] };
    const next = await ana.call("handoff.continue", { handoffId, expectedRevisionId: revision.id, record });

    expect(next.revision.record.openReview).toEqual([
      { id: "review-1", summary: "Totals", status: "open" },
      { id: "review-3", summary: "Units", status: "open" },
      { id: "review-2", summary: "Dates", status: "open" },
    ]);
  });

  test("a draft holds what the room knows, and nothing else", async () => {
    const { ana, roomId } = await openRoom(["scout"], { kind: "task", objective: "Fix the report" });
    await ana.call("memory.save", { scope: "room", roomId, kind: "decision", text: "Subtract reserved stock" });
    await ana.call("memory.save", { scope: "room", roomId, text: "The sky is blue" });
    await ana.call("memory.save", { scope: "private", kind: "decision", text: "Look for another job" });
    const { file } = await ana.call("file.create", { roomId, name: "a.sql", text: "SELECT 1" });
    await ana.say("@scout check it", { files: [file.id] });

    const draft = await ana.call("handoff.draft", { roomId });
    expect(draft.missing).toEqual(["nextAction"]);
    expect(draft.record).toEqual({
      objective: { summary: "Fix the report" },
      currentState: { inProgress: ["Asked of @scout: @scout check it"], blocked: [] },
      decisions: [{ summary: "Subtract reserved stock", status: "active" }],
      evidence: [expect.objectContaining({ artifactRef: "a.sql", sha256: file.sha256 })],
    });
  });
});

describe("the snapshot", () => {
  test("HAND-1: a revision keeps the messages, activity, Memories and files that the room later deletes", async () => {
    const { ana, scout, roomId } = await openRoom();
    const { file } = await ana.call("file.create", { roomId, name: "plan.md", text: "# Plan" });
    const { message } = await ana.say("@scout  the *exact* words\r\n", { files: [file.id] });
    const turn = await scout.nextTurn();
    const { activity } = await scout.call("activity.post", { ...turn.name, kind: "thought", text: "Hmm" });
    const { memory } = await ana.call("memory.save", { scope: "room", roomId, text: "Deploy on Fridays" });
    await ana.call("memory.save", { scope: "private", text: "Mine alone" });
    const { handoff, revision } = await ana.call("handoff.create", { roomId, title: "T", to: "admin", record: RECORD });
    expect(revision.snapshot).toMatchObject({
      messages: [message],
      activities: [activity],
      deliveries: [{ id: turn.deliveryId, state: "processing" }],
      memories: [{ text: "Deploy on Fridays" }],
      members: [{ handle: "ana" }, { handle: "scout" }],
    });

    await ana.call("message.delete", { messageId: message.id });
    await ana.call("activity.delete", { activityId: activity.id });
    await ana.call("memory.forget", { memoryId: memory.id });
    await ana.say("Said afterwards");
    const handoffId = handoff.id;
    expect((await ana.call("handoff.get", { handoffId })).revision).toEqual(revision);
    expect((await ana.call("handoff.readFile", { handoffId, name: "plan.md" })).text).toBe("# Plan");
    expect(await ana.call("handoff.verify", { handoffId })).toMatchObject({ verified: true, redacted: 0 });
  });

  test("it can be a range, or one chain", async () => {
    const { ana, scout, roomId } = await openRoom();
    const first = (await ana.say("@scout one")).message;
    const second = (await ana.say("two")).message;
    await (await scout.nextTurn()).reply("done");
    const take = async (snapshot: object) => {
      const { revision } = await ana.call("handoff.create", {
        roomId,
        title: "T",
        to: "ana",
        record: RECORD,
        snapshot,
      });
      return revision.snapshot.messages.map(({ text }) => text);
    };

    expect(await take({ chainId: first.id })).toEqual(["@scout one", "done"]);
    expect(await take({ fromSeq: second.seq })).toEqual(["two", "done"]);
    expect(await take({ toSeq: second.seq })).toEqual(["@scout one", "two"]);
    expect(await refusal(take({ chainId: "msg_none" }))).toMatch(/not_found: snapshot.chainId/);
  });

  test("a large room is paged, lets other rooms go on meanwhile, and is not copied again", async () => {
    const { world, ana, roomId } = await openRoom();
    const texts = Array.from({ length: 40 }, (_, index) => `${index} ${"x".repeat(200_000)}`);
    for (const text of texts) await ana.say(text);
    const input = { roomId, title: "Large", to: "ana", record: RECORD, key: "once" };
    const other = (await ana.call("room.create", { kind: "group", members: [] })).room;
    const socket = await ana.socket();
    const answered: string[] = [];
    const creating = socket.emit("handoff.create", input).finally(() => answered.push("handoff"));
    await socket.emit("message.post", { roomId: other.id, text: "Meanwhile" }).then(() => answered.push("post"));
    const { handoff, revision } = (await creating).data;
    expect(answered).toEqual(["post", "handoff"]);
    expect(await ana.call("handoff.create", input)).toEqual({ handoff, revision });

    const handoffId = handoff.id;
    const messages = [...revision.snapshot.messages];
    expect(messages.length).toBeLessThan(10);
    for (let cursor = revision.snapshot.nextCursors.messages; cursor; ) {
      const page = await ana.call("handoff.snapshot", { handoffId, cursor });
      messages.push(...page.messages);
      cursor = page.nextCursor;
    }
    expect(messages.map(({ text }) => text)).toEqual(texts);

    const storedBytes = async () =>
      Number((await query(world.settings, "SELECT SUM(length(content)) AS bytes FROM handoff_items"))[0]?.bytes);
    const before = await storedBytes();
    await ana.say("One more");
    const next = await ana.call("handoff.continue", { handoffId, expectedRevisionId: revision.id, snapshot: {} });
    expect(next.revision.snapshot.counts.messages).toBe(41);
    expect((await storedBytes()) - before).toBeLessThan(10_000);
    await world.advance({ hours: 2 });
    expect((await ana.call("handoff.verify", { handoffId })).verified).toBe(true);
  });
});

describe("revisions", () => {
  test("HAND-2: twenty writers racing on one revision leave one winner, and the others learn the head", async () => {
    const { ana, handoffId, revision } = await startHandoff();
    const results = await Promise.allSettled(
      Array.from({ length: 20 }, (_, writer) =>
        ana.call("handoff.continue", {
          handoffId,
          expectedRevisionId: revision.id,
          record: { nextAction: `Step ${writer}` },
        }),
      ),
    );
    const { revisions } = await ana.call("handoff.revisions", { handoffId });

    expect(revisions.map(({ number }) => number)).toEqual([2, 1]);
    const losers = results.flatMap((result) => (result.status === "rejected" ? [result.reason] : []));
    expect(losers).toHaveLength(19);
    for (const error of losers)
      expect(error).toMatchObject({ code: "conflict", details: { headId: revisions[0]?.id } });
  });

  test("LOG-3: continuing again with the same key is no conflict and no new revision", async () => {
    const { ana, handoffId, revision } = await startHandoff();
    const input = { handoffId, expectedRevisionId: revision.id, note: "Once", key: "k" };
    expect(await ana.call("handoff.continue", input)).toEqual(await ana.call("handoff.continue", input));
  });

  test("files carry over unless replaced or removed, and any two revisions can be compared", async () => {
    const files = ["kept.md", "gone.md", "sql/a.sql"].map((name) => ({ name, text: "one\ntwo\n" }));
    const { ana, handoffId, revision } = await startHandoff({ files });
    const changes = [
      { name: "gone.md", remove: true as const },
      { name: "sql/a.sql", text: "one\n2\n" },
      { name: "logo.png", base64: "AAEC" },
    ];
    const next = await ana.call("handoff.continue", {
      handoffId,
      expectedRevisionId: revision.id,
      files: changes,
      record: { nextAction: "Ship" },
    });

    expect(next.revision.files.map(({ name }) => name)).toEqual(["kept.md", "logo.png", "sql/a.sql"]);
    expect(await ana.call("handoff.compare", { handoffId, fromRevisionId: revision.id })).toEqual({
      fields: [{ field: "nextAction.summary", removed: [RECORD.nextAction], added: ["Ship"] }],
      files: [
        { name: "gone.md", change: "removed", patch: expect.stringContaining("-one\n-two") },
        { name: "logo.png", change: "added", patch: null },
        { name: "sql/a.sql", change: "changed", patch: "@@ -1,2 +1,2 @@\n one\n-two\n+2" },
      ],
      snapshot: null,
    });
    const escaping = { handoffId, expectedRevisionId: next.revision.id, files: [{ name: "../a", text: "" }] };
    expect(await refusal(ana.call("handoff.continue", escaping))).toMatch(/invalid: files.0.name/);
  });

  test("HAND-4: an open annotation travels with every revision until one resolves it", async () => {
    const openReview = [{ id: "r1", summary: "Check the totals", status: "open" as const }];
    const { ana, scout, handoffId, revision } = await startHandoff({
      record: { ...RECORD, openReview },
      files: [{ name: "a.sql", text: "1\n2\n" }],
    });
    const annotate = (anchor: object) => scout.call("handoff.annotate", { handoffId, text: "Why?", anchor });
    const { annotation } = await annotate({ field: "objective.summary" });
    for (const nowhere of [{ field: "objective.length" }, { file: "b.sql" }, { file: "a.sql", line: 3 }, {}])
      expect(await refusal(annotate(nowhere))).toMatch(/^invalid: anchor/);

    const second = await ana.call("handoff.continue", {
      handoffId,
      expectedRevisionId: revision.id,
      record: { openReview: [] },
    });
    expect(second.revision.record.openReview).toEqual(openReview);
    expect((await ana.call("handoff.get", { handoffId })).annotations).toEqual([annotation]);

    const third = await ana.call("handoff.continue", {
      handoffId,
      expectedRevisionId: second.revision.id,
      resolves: [annotation.id, "r1"],
    });
    expect(third.revision.record.openReview).toMatchObject([{ status: "resolved", resolvedByRevision: 3 }]);
    expect((await ana.call("handoff.get", { handoffId })).annotations).toEqual([]);
    const earlier = await ana.call("handoff.get", { handoffId, revisionId: second.revision.id });
    expect(earlier.annotations).toMatchObject([{ id: annotation.id, resolvedIn: 3, resolvedBy: "ana" }]);
  });

  test("HAND-1: a change made in the store behind the server's back fails verification", async () => {
    const { world, ana, handoffId } = await startHandoff();
    const sql = "UPDATE handoff_items SET content = replace(content, 'Fix', 'Ruin') WHERE id = 'record:1'";
    await query(world.settings, sql);
    expect(await ana.call("handoff.verify", { handoffId })).toMatchObject({
      verified: false,
      problems: ["record:1 does not match its hash."],
    });
  });
});

describe("erasing", () => {
  test("HAND-1: an admin's redaction leaves a gap in every revision, and the rest still verifies", async () => {
    const { world, ana, handoffId, revision } = await startHandoff({ files: [{ name: "keys.txt", text: "hunter2" }] });
    const item = revision.snapshot.messages[0]?.id as string;
    expect(await refusal(ana.call("handoff.redact", { handoffId, item }))).toMatch(/^forbidden/);
    await world.admin.call("handoff.redact", { handoffId, item, reason: "Personal data" });
    await world.admin.call("handoff.redact", { handoffId, item: "file:keys.txt" });
    await ana.call("handoff.continue", { handoffId, expectedRevisionId: revision.id, snapshot: {} });

    for (const revisionId of [revision.id, undefined]) {
      const read = (await ana.call("handoff.get", { handoffId, revisionId })).revision;
      expect(JSON.stringify(read)).not.toContain("The numbers are off");
      expect(read.redacted.map(({ id }) => id)).toEqual(["file:keys.txt", item]);
    }
    expect(await ana.call("handoff.verify", { handoffId })).toMatchObject({ verified: true, redacted: 2 });
    expect(await query(world.settings, "SELECT 1 FROM chunks")).toEqual([]);
  });

  test("a purge, or the end of the retention period, leaves only the audit trail", async () => {
    const { world, ana, roomId, handoffId } = await startHandoff({ files: [{ name: "a.txt", text: "a" }] });
    const another = async () =>
      (await ana.call("handoff.create", { roomId, title: "T", to: "ana", record: RECORD })).handoff.id;
    const [done, open] = [await another(), await another()];
    await ana.call("handoff.complete", { handoffId: done });
    await world.admin.call("handoff.purge", { handoffId, reason: "Asked to" });
    await world.admin.call("handoff.setRetention", { days: 30 });
    await world.advance({ days: 29 });
    expect((await ana.call("handoff.list")).handoffs).toHaveLength(2);
    await world.advance({ days: 2 });

    expect((await ana.call("handoff.list")).handoffs.map(({ id }) => id)).toEqual([open]);
    expect(await refusal(ana.call("handoff.get", { handoffId }))).toMatch(/^not_found: The handoff was purged/);
    expect((await ana.call("handoff.audit", { handoffId })).entries[0]).toMatchObject({
      deed: "purged",
      actor: "admin",
      reason: "Asked to",
    });
    expect((await world.admin.call("handoff.audit", { handoffId: done })).entries[0]).toMatchObject({
      deed: "purged",
      actor: null,
    });
    const left = "SELECT DISTINCT handoff_id FROM handoff_items UNION ALL SELECT upload_id FROM chunks";
    expect(await query(world.settings, left)).toEqual([{ handoff_id: open }]);
  });
});
