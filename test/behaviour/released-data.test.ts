import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { callHttp, importHandoff } from "../../client/sdk/index.ts";
import { moveToPostgres } from "../../server/app/data/move.ts";
import { withDefaults } from "../../server/kernel/settings.ts";
import { roomcall } from "../cli/shell.ts";
import { releases, STILL_CLOCK } from "../compat/releases.ts";
import { PASSWORD } from "../compat/workspace.ts";
import { scriptedHost } from "../support/oauth.ts";
import { User } from "../support/user.ts";
import { callWebhook } from "../support/webhooks.ts";
import { freshStore, startWorld } from "../support/world.ts";

describe.each(releases())("what version %s stored", (version, folder) => {
  const unpack = (name: string) => gunzipSync(readFileSync(join(folder, name)));
  const recorded = JSON.parse(unpack("workspace.json.gz").toString());

  async function openWorkspace(settings = {}) {
    const store = await freshStore();
    writeFileSync(join(store.dataDir, "roomcall.db"), unpack("roomcall.db.gz"));
    if (store.databaseUrl) await moveToPostgres(withDefaults(store), { onProgress() {} });
    const { url } = await startWorld({ ...store, adminToken: undefined, clock: STILL_CLOCK, ...settings });
    return (handle: string) =>
      Object.assign(new User(url, handle, recorded.tokens[handle]), { roomId: recorded.roomId });
  }

  test("reads as it did then", async () => {
    const as = await openWorkspace();

    expect(recorded.reads.length).toBeGreaterThan(25);
    for (const { as: handle, operation, input, data } of recorded.reads) {
      // Presence is not stored.
      for (const actor of data.actors ?? []) delete actor.presence;
      for (const credential of data.credentials ?? []) delete credential.listening;
      const answer = await as(handle).call(operation, input);
      // On Postgres, the move there is itself audited.
      if (operation === "audit.list")
        answer.entries = answer.entries.filter(({ action }) => action !== "roomcall move");
      expect(answer, operation).toMatchObject(data);
    }
  });

  test.runIf(version === "0.1.0")("is indexed anew at no cost to its authors' allowances", async () => {
    const as = await openWorkspace({ clock: () => STILL_CLOCK() + 1000 });
    const [admin, ana] = [as("admin"), as("ana")];
    await admin.call("storage.setAllowance", { handle: "ana", bytesPerDay: 0 });

    expect((await ana.call("message.search", { query: "zebra" })).messages).not.toEqual([]);
    expect((await admin.call("storage.get", { handle: "ana" })).bytesToday).toBe(0);
    const { files } = await ana.call("room.recall", { roomId: ana.roomId, query: "on_hand stock" });
    expect(files).toMatchObject([{ file: { name: "report.sql" } }]);
  });

  test("goes on from where it was left", async () => {
    const as = await openWorkspace();
    const ana = as("ana");

    expect((await callHttp(ana, "session.signIn", { handle: "ana", password: PASSWORD })).actor.handle).toBe("ana");
    expect((await (await as("tester").nextTurn()).reply("All green")).message.to).toEqual(["ana"]);
    expect((await ana.say("@planner go on")).deliveries).toMatchObject([{ kind: "answer", chainId: recorded.chainId }]);
    expect((await ana.call("chain.resume", { chainId: recorded.chainId })).chain.state).toBe("running");
    expect(await as("flaky").poll()).toBeNull();
    const { handoffId } = recorded;
    const { revision } = await ana.call("handoff.get", { handoffId });
    await as("coder").call("handoff.continue", {
      handoffId,
      expectedRevisionId: revision.id,
      record: { nextAction: "Watch" },
    });
    expect(await ana.call("handoff.verify", { handoffId })).toMatchObject({
      verified: true,
      signers: [expect.any(String)],
    });
  });

  // Version 0.1.0 had no connections to other systems.
  test.runIf(recorded.outside)("is still reached by the systems that it was connected to", async () => {
    const { publicUrl, clientId, grant, webhookPath } = recorded.outside;
    const { url } = (await openWorkspace({ publicUrl }))("ana");
    const host = scriptedHost(url, clientId);

    expect((await callWebhook(url + webhookPath, "The disk is fine")).status).toBeLessThan(300);
    expect(await host.actsAs(grant)).toBe("sam");
    expect(await host.actsAs(await host.refresh(grant))).toBe("sam");
  });

  test("HAND-5: includes a bundle that still verifies and imports", async () => {
    const bundle = join(folder, "handoff.zip");
    const { admin } = await startWorld();

    const verified = await roomcall(["handoff", "verify", bundle]).ended;
    const { handoff, revision } = await importHandoff(admin, readFileSync(bundle));

    expect(verified.code, verified.stderr).toBe(0);
    const original = recorded.reads.find(({ operation }) => operation === "handoff.get").data.revision;
    expect(revision).toMatchObject({ hash: original.hash, record: original.record, files: original.files });
    expect((await admin.call("handoff.get", { handoffId: handoff.id })).annotations).toMatchObject([
      { text: "Still open" },
    ]);
  });
});
