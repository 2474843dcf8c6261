import { createRoom, expect, test } from "./fixtures.ts";

test("a hold that is over does not name a webhook's owner as the sender", async ({ site, visit }) => {
  const ana = await site.addPerson("ana");
  await ana.call("actor.create", { handle: "scout", kind: "agent" });
  const { roomId, path } = await createRoom([ana], { limits: { maxAgentWakesPerHour: 1 } });
  await ana.call("room.addMember", { roomId, handle: "scout" });
  const { url } = await ana.call("webhook.createIncoming", { roomId, name: "Alerts", to: ["scout"] });
  for (const body of ["Disk full", "Disk fuller"]) await fetch(url, { method: "POST", body });
  const { deliveries } = await ana.call("delivery.list", { roomId });
  await ana.call("chain.resume", { chainId: deliveries[0].chainId });

  const page = await visit(ana, path);

  await expect(page.getByText("The webhook's message to @scout was held")).toBeVisible();
});
