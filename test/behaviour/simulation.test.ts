import { expect, onTestFailed, test } from "vitest";
import { actionsOn } from "../simulation/actions.ts";
import { AGENTS } from "../simulation/ledger.ts";
import { BATCH, movesOn, PLAIN } from "../simulation/moves.ts";
import { openStage } from "../simulation/stage.ts";
import { seeded, seedsToRun } from "../support/random.ts";
import { query } from "../support/stored.ts";

const STEPS = 130;

test.each(seedsToRun([1, 3, 5]))(
  "LOG-2 to LOG-4, MEN-2, MEN-6, CTX-1, DEL-1 to DEL-11, LOOP-1 to LOOP-3: the server follows the model and comes to rest, with seed %i",
  { timeout: 120_000 },
  async (seed) => {
    const stage = await openStage(seed % 3 === 0 ? PLAIN : BATCH);
    const moves = movesOn(stage, seeded(seed));
    onTestFailed(() => console.error(moves.story.slice(-12).join("\n")));

    for (let step = 0; step < STEPS; step++) {
      stage.model.now++;
      await moves.any();
      await stage.check();
      if (step % 35 === 0) await stage.checkSubscriber();
    }
    for (let move = moves.windDown(); move; move = moves.windDown()) {
      await move;
      await stage.check();
      expect(moves.story.length, "every chain comes to rest").toBeLessThan(5 * STEPS);
    }
    await stage.checkSubscriber();

    const waits = await query(stage.world.settings, "SELECT * FROM waits");
    expect([stage.model.waits, waits], "DEL-8: no asker is left waiting").toEqual([[], []]);
    // One who has left a room is not shown its answer again (LOG-3).
    for (const roomId of stage.rooms)
      for (const handle of AGENTS) await stage.users.ana.call("room.addMember", { roomId, handle });
    for (const { request, call } of moves.asks) expect((await call()).outcome).toBe(request.ask.outcome ?? "timed_out");
    const replied = (await stage.catchUp()).flatMap(({ messages }) =>
      messages.flatMap(({ deliveryId }) => deliveryId ?? []),
    );
    expect(replied).toEqual([...new Set(replied)]);
    expect(replied.length).toBeGreaterThan(0);
  },
);

test("DEL-8: the server follows the model when an awaited person leaves, which few seeds come upon", async () => {
  const stage = await openStage(BATCH);
  const { model, turns } = stage;
  const [roomId] = stage.rooms;
  const { post, poll, complete, send } = actionsOn(stage, seeded(1));
  for (const step of [
    () => post("ana", roomId, { opening: ["a"] }),
    () => poll("a", BATCH),
    () => complete(turns.at(-1), { opening: ["bo", "b"], question: true }),
    () => send("ana", "room.removeMember", { roomId, handle: "bo" }, model.remove(roomId, "bo")),
    () => poll("a", BATCH),
    () => poll("b", BATCH),
    () => complete(turns.at(-1), { opening: [] }),
    () => poll("a", BATCH),
  ]) {
    await step();
    await stage.check();
  }

  expect(turns.map(({ job }) => job.outcome ?? job.agent)).toEqual(["a", "b", "cancelled"]);
});
