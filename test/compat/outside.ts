import { callHttp } from "../../client/sdk/index.ts";
import { eventually } from "../support/eventually.ts";
import { register, scriptedHost } from "../support/oauth.ts";
import { startReceiver } from "../support/receiver.ts";
import type { openCompany } from "../support/sign-on.ts";
import { User } from "../support/user.ts";
import { openWebhook } from "../support/webhooks.ts";
import type { Read } from "./workspace.ts";

/**
 * Connects a workspace to other systems in every way. Whatever would call out is then turned off, since nothing
 * listens at these addresses when a later version opens it.
 */
export async function connectToOutside(
  company: Awaited<ReturnType<typeof openCompany>>,
  tokens: Record<string, string>,
) {
  const { url, admin } = company.world;
  const receiver = await startReceiver();
  const ana = new User(url, "ana", tokens.ana);
  tokens.serverless = (await company.world.agent("serverless")).token;
  await admin.call("endpoint.set", { handle: "serverless", url: receiver.url });
  const roomId = (await ana.call("room.create", { kind: "group", name: "Alerts", members: ["admin"] })).room.id;
  ana.roomId = roomId;

  const { webhook } = await ana.call("webhook.createOutgoing", { roomId, url: receiver.url });
  const incoming = await openWebhook(ana, { to: ["ana"], instruction: "Look into it" });
  await incoming.send("The disk is full", { "idempotency-key": "disk-1" });
  await eventually(async () => (await ana.call("webhook.calls", { webhookId: webhook.id })).calls[0].id);
  await ana.call("webhook.update", { webhookId: webhook.id, enabled: false });
  await ana.call("schedule.create", { roomId, text: "@admin the report", cron: "0 9 * * MON", timeZone: "Asia/Tokyo" });

  await ana.call("notification.pushKey");
  const { channel } = await ana.call("notification.addUrl", { url: receiver.url });
  await ana.call("notification.update", { channelId: channel.id, on: false });
  await ana.call("notification.mute", { roomId });

  const { user: sam } = await company.signIn("sam");
  tokens.sam = sam.token;
  const { client_id: clientId } = await register(url);
  const grant = await scriptedHost(url, clientId).connect(sam);
  await callHttp({ url }, "login.start", { name: "A terminal" });

  const reads: Read[] = [
    ["admin", "endpoint.get", { handle: "serverless" }],
    ["ana", "message.list", { roomId }],
    ["ana", "webhook.list", { roomId }],
    ["ana", "webhook.calls", { webhookId: incoming.webhookId }],
    ["ana", "schedule.list", { roomId }],
    ["ana", "notification.list"],
    ["sam", "sso.get"],
    ["sam", "token.list", { handle: "sam" }],
  ];
  return { reads, outside: { publicUrl: url, clientId, grant, webhookPath: new URL(incoming.url).pathname } };
}
