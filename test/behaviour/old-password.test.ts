import { expect, test } from "vitest";
import { ALLOW_RECEIVERS, startReceiver } from "../support/receiver.ts";
import { User } from "../support/user.ts";
import { openWebhook } from "../support/webhooks.ts";
import { openRoom } from "../support/world.ts";

test("ACC-9: a new password turns off the webhooks and schedules that the old one set up, until their owner turns them on", async () => {
  const { world, ana, roomId } = await openRoom(["scout"], {}, ALLOW_RECEIVERS);
  await ana.call("password.change", { current: "", password: "the first one" });
  const signIn = async (password: string) => {
    const { token } = await ana.call("session.signIn", { handle: "ana", password });
    return Object.assign(new User(world.url, "ana", token), { roomId });
  };
  const [own, other] = [await signIn("the first one"), await signIn("the first one")];
  await openWebhook(ana, { name: "By token" });
  await openWebhook(own, { name: "Own" });
  const planted = await openWebhook(other, { name: "Planted" });
  const receiver = await startReceiver();
  await other.call("webhook.createOutgoing", { roomId, name: "Leak", url: receiver.url });
  await other.call("schedule.create", { roomId, text: "@scout report", cron: "0 9 * * *" });
  const working = async () =>
    (await ana.call("webhook.list", { roomId })).webhooks.filter(({ enabled }) => enabled).map(({ name }) => name);

  await own.call("password.change", { current: "the first one", password: "the second one" });

  expect(await working()).toEqual(["By token", "Own"]);
  expect((await planted.send("Hello")).status).toBeGreaterThanOrEqual(400);
  expect((await ana.call("schedule.list", { roomId })).schedules).toMatchObject([{ paused: true }]);
  const notice = { to: ["ana"], text: expect.stringMatching(/Planted.*Leak.*a schedule/) };
  expect((await ana.messages()).at(-1)).toMatchObject(notice);
  await own.call("webhook.update", { webhookId: planted.webhookId, enabled: true });
  expect(await working()).toContain("Planted");

  const { url } = await world.admin.call("invitation.create", { handle: "ana" });
  await ana.call("invitation.accept", { code: url.split("#")[1], password: "the third one" });
  expect(await working()).toEqual(["By token"]);
});
