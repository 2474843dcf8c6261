import { expect, test } from "vitest";
import { openRoom } from "../support/world.ts";

test("a delivery gives the reason for which a retry would be refused, and counts those that are not", async () => {
  const { ana, roomId } = await openRoom(["edited", "deleted", "removed", "cancelled"]);
  const ask = async (handle: string) => {
    const { message, deliveries } = await ana.say(`@${handle} wipe the cache`);
    return { messageId: message.id, deliveryId: deliveries[0].id };
  };
  const [edited, deleted, removed] = [await ask("edited"), await ask("deleted"), await ask("removed")];
  await ana.call("message.edit", { messageId: edited.messageId, text: "Never mind" });
  await ana.call("message.delete", { messageId: deleted.messageId });
  await ana.call("room.removeMember", { roomId, handle: "removed" });

  for (const { deliveryId } of [edited, deleted, removed]) {
    const { retryRefusal } = await ana.call("delivery.get", { deliveryId });
    await expect(ana.call("delivery.retry", { deliveryId })).rejects.toMatchObject({ message: retryRefusal });
  }
  const { deliveryId } = await ask("cancelled");
  await ana.call("delivery.cancel", { deliveryId });
  expect(await ana.call("delivery.get", { deliveryId })).not.toHaveProperty("retryRefusal");
  expect((await ana.call("delivery.retry", { deliveryId })).delivery.retries).toBe(1);
});

test("a failure in the inbox says when it can no longer be retried", async () => {
  const { ana, scout, roomId } = await openRoom();
  await ana.say("@scout build it");
  await (await scout.nextTurn()).fail("Broken", { retry: false });
  const failure = async () => (await ana.call("inbox.list")).items.find(({ type }) => type === "failure");
  expect(await failure()).not.toHaveProperty("retryRefusal");

  await ana.call("room.removeMember", { roomId, handle: "scout" });

  expect(await failure()).toMatchObject({ retryRefusal: "@scout no longer works in this room." });
});
