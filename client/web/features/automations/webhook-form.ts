import type { Member, Webhook } from "../../../sdk/index.ts";
import { useQuery } from "../../state/workspace/queries.ts";
import { showSecret } from "../manage/Tokens.tsx";

export interface WebhookFormProps<Direction extends Webhook["direction"]> {
  roomId: string;
  members: Member[];
  /** Absent for a new one. */
  webhook?: Extract<Webhook, { direction: Direction }>;
  close(): void;
}

/** A webhook as it is now, for a form that stands open. */
export function useLatestWebhook<Opened extends Webhook | undefined>(roomId: string, opened: Opened): Opened {
  const latest = useQuery("webhook.list", { roomId }).data?.webhooks.find(({ id }) => id === opened?.id);
  return (latest as Opened | undefined) ?? opened;
}

export function splitEvents(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

/** Shows the address of an incoming webhook, or the secret of an outgoing one. */
export function showOnce({ url, secret = "" }: { url?: string | undefined; secret?: string | undefined }): void {
  if (url) showSecret("Its address", "Paste it into the other system now: it is not shown again.", url);
  else showSecret("Its signing secret", "The receiver checks each call with it. It is not shown again.", secret);
}
