import { newId } from "../../../../shared/ids.ts";
import { DAY_MS, SECOND_MS } from "../../../../shared/limits.ts";
import type { Client, Input, Message, Output } from "../../../sdk/index.ts";
import { onSavedElsewhere, ownedBy, readSaved, save, savedNames } from "../../store/saved.ts";
import { Signal, Store } from "../../store/store.ts";
import { describeError } from "../../ui/refusals.ts";
import { type SavedUpload, Upload } from "./upload.ts";

/** The answer to a post can come before its event, and the echo must not blink out in between. */
const LINGER_MS = 5 * SECOND_MS;
/** Another tab's message is left to it for this long. Then this tab sends it too, since that one may have closed. */
const TAKE_OVER_MS = 3 * SECOND_MS;

export interface Outgoing {
  input: Input<"message.post"> & { key: string };
  /** Its files. It waits until they have all arrived. */
  uploads: Upload[];
  /** The room's seq when it was sent. The message will come after that. */
  afterSeq: number;
  /** Set once the server has it. */
  seq?: number;
  error?: string | undefined;
}

type SavedOutgoing = Omit<Outgoing, "uploads"> & { uploads?: SavedUpload[] };

/**
 * Messages on their way to the server, in order for each room. Each is kept in the browser with its key, so that after
 * a drop or a reload it is sent again and still posted once (LOG-3).
 */
export class Outbox extends Store<Outgoing[]> {
  readonly posted = new Signal<[result: Output<"message.post">]>();
  readonly #client: Client;
  readonly #prefix: string;
  readonly #busyRoomIds = new Set<string>();

  constructor(client: Client) {
    super([]);
    this.#client = client;
    this.#prefix = ownedBy(client.actor.handle, "outbox:");
    for (const name of savedNames(this.#prefix)) {
      const saved = readSaved<SavedOutgoing>(name);
      if (saved) this.#show(restore(saved));
    }
    const stop = onSavedElsewhere((name, saved) => {
      if (name.startsWith(this.#prefix))
        this.#hear(name.slice(this.#prefix.length), saved as SavedOutgoing | undefined);
    });
    client.onState((state) => state === "closed" && stop());
    this.#sendWaiting();
  }

  send(input: Input<"message.post">, afterSeq: number, uploads: Upload[] = []): void {
    const key = newId("key");
    for (const upload of uploads) {
      upload.subscribe(() => upload.value.state !== "sending" && this.#change(key, {}));
    }
    this.#show({ input: { ...input, key }, afterSeq, uploads });
    this.#change(key, {});
  }

  retry(key: string): void {
    for (const upload of this.#find(key)?.uploads ?? []) upload.retry();
    this.#change(key, { error: undefined });
  }

  /** Takes a message out, and leaves its uploads to the caller. */
  remove(key: string): void {
    save(this.#prefix + key, undefined);
    this.update((all) => all.filter(({ input }) => input.key !== key));
    this.#sendWaiting();
  }

  /** Only another tab can finish its uploads, so their message is of no concern here until it has. */
  #hear(key: string, saved: SavedOutgoing | undefined): void {
    const known = this.#find(key);
    if (known?.seq !== undefined) return;
    if (!saved) this.remove(key);
    else if (saved.uploads?.every(({ file }) => file) ?? true) {
      this.#show(restore(saved));
      setTimeout(() => this.#sendWaiting(), TAKE_OVER_MS);
    }
  }

  #sendWaiting(): void {
    if (this.#client.state === "closed") return;
    const blocked = new Set(this.#busyRoomIds);
    for (const outgoing of this.value) {
      const { input, uploads, seq, error } = outgoing;
      if (seq !== undefined || error || blocked.has(input.roomId)) continue;
      blocked.add(input.roomId);
      if (uploads.every(({ file }) => file)) void this.#post(outgoing);
    }
  }

  async #post({ input, uploads }: Outgoing): Promise<void> {
    const files = uploads.flatMap(({ file }) => file?.id ?? []);
    this.#busyRoomIds.add(input.roomId);
    try {
      const result = await this.#client
        .call("message.post", { ...input, ...(files.length > 0 && { files }) }, { timeoutMs: DAY_MS })
        .finally(() => this.#busyRoomIds.delete(input.roomId));
      this.#change(input.key, { seq: result.message.seq, error: undefined });
      setTimeout(() => this.remove(input.key), LINGER_MS);
      this.posted.emit(result);
    } catch (error) {
      // When the session has ended, the message stays as it is and goes out after the next sign-in.
      if (this.#client.state !== "closed") this.#change(input.key, { error: describeError(error) });
    }
  }

  /** A message that was removed meanwhile stays removed. */
  #change(key: string, change: Partial<Outgoing>): void {
    const known = this.#find(key);
    if (known) {
      const outgoing = noteFailedUpload({ ...known, ...change });
      save(this.#prefix + key, outgoing.seq === undefined ? outgoing : undefined);
      this.#show(outgoing);
    }
    this.#sendWaiting();
  }

  #show(outgoing: Outgoing): void {
    const index = this.value.findIndex(({ input }) => input.key === outgoing.input.key);
    this.update((all) => (index === -1 ? [...all, outgoing] : all.with(index, outgoing)));
  }

  #find(key: string): Outgoing | undefined {
    return this.value.find(({ input }) => input.key === key);
  }
}

function restore({ uploads = [], ...rest }: SavedOutgoing): Outgoing {
  return noteFailedUpload({ ...rest, uploads: uploads.map((saved) => new Upload(saved)) });
}

function noteFailedUpload(outgoing: Outgoing): Outgoing {
  const failed = outgoing.uploads.find(({ value }) => value.state === "failed");
  return failed ? { ...outgoing, error: `${failed.name} did not arrive.` } : outgoing;
}

/** Those of a room's outgoing messages that its timeline does not show yet. An event can come before its answer. */
export function stillPending(sent: Outgoing[], messages: Message[], me: string): Outgoing[] {
  const claimed = new Set(sent.map(({ seq }) => seq));
  return sent.filter(({ input, afterSeq, seq, error, uploads }) => {
    if (error || uploads.some(({ file }) => !file)) return true;
    if (seq !== undefined) return seq > (messages.at(-1)?.seq ?? 0);
    const arrived = messages.find(
      (message) =>
        message.seq > afterSeq && message.author === me && message.text === input.text && !claimed.has(message.seq),
    );
    claimed.add(arrived?.seq);
    return !arrived;
  });
}
