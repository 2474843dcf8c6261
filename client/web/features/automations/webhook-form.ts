import type { Member, Webhook } from "../../../sdk/index.ts";
import { showSecret } from "../manage/Tokens.tsx";

export interface WebhookFormProps<Direction extends Webhook["direction"]> {
  roomId: string;
  members: Member[];
  /** Absent for a new one. */
  webhook?: Extract<Webhook, { direction: Direction }>;
  close(): void;
}

export function splitEvents(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

/** Shows the address of an incoming webhook, or the secret of an outgoing one. */
export function showOnce({ url, secret = "" }: { url?: string | undefined; secret?: string | undefined }): void {
  if (url) showSecret("Its address", "Paste it into the other system now: it is not shown again.", url);
  else showSecret("Its signing secret", "The receiver checks each call with it. It is not shown again.", secret);
}
