import type { webhookOperations } from "../../../shared/operations/webhooks.ts";
import { listCalls } from "../../features/webhooks/calls.ts";
import { deleteWebhook, listWebhooks, rotateWebhook, updateWebhook } from "../../features/webhooks/change.ts";
import { createIncoming, createOutgoing } from "../../features/webhooks/create.ts";
import { type HandlersOf, settingUp } from "./handler.ts";

export const webhookHandlers: HandlersOf<typeof webhookOperations> = {
  "webhook.createIncoming": settingUp(createIncoming),
  "webhook.createOutgoing": settingUp(createOutgoing),
  "webhook.list": { read: listWebhooks },
  "webhook.calls": { read: listCalls },
  "webhook.update": settingUp(updateWebhook),
  "webhook.rotate": settingUp(rotateWebhook),
  "webhook.delete": { write: deleteWebhook },
};
