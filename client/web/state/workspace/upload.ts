import { newId } from "../../../../shared/ids.ts";
import type { Client, RoomFile } from "../../../sdk/index.ts";
import { Store } from "../../store/store.ts";
import { describeError } from "../../ui/refusals.ts";
import { askBeforeUnload } from "../../ui/unload.ts";

type Progress =
  { state: "sending"; sentBytes: number } | { state: "failed"; error: string } | { state: "done"; file: RoomFile };

/** What the browser keeps of an upload. The content stays with the page on which it was chosen. */
export interface SavedUpload {
  key: string;
  name: string;
  size: number;
  file?: RoomFile | undefined;
}

interface Source {
  client: Client;
  roomId: string;
  content: File;
}

const LEFT_BEHIND = "Its upload began in a tab that was closed or is still at work.";

/** One file on its way to a room, for a message that is being written or waits to be sent. */
export class Upload extends Store<Progress> {
  readonly key: string;
  readonly name: string;
  readonly size: number;
  readonly #source: Source | undefined;
  readonly #discarded = new AbortController();

  static start(source: Source): Upload {
    const upload = new Upload({ key: newId("key"), name: source.content.name, size: source.content.size }, source);
    upload.retry();
    return upload;
  }

  constructor({ key, name, size, file }: SavedUpload, source?: Source) {
    super(file ? { state: "done", file } : { state: "failed", error: LEFT_BEHIND });
    this.key = key;
    this.name = name;
    this.size = size;
    this.#source = source;
  }

  get file(): RoomFile | undefined {
    return this.value.state === "done" ? this.value.file : undefined;
  }

  /** It has not arrived, and this page does not have its content. */
  get isLost(): boolean {
    return !this.file && !this.#source;
  }

  retry(): void {
    if (this.value.state === "failed" && this.#source) void this.#send(this.#source);
  }

  /** A file from another page may still be in a draft there. Whatever stays unattached, the server erases within a day. */
  discard(): void {
    this.#discarded.abort();
    if (this.file) this.#source?.client.call("file.delete", { fileId: this.file.id }).catch(() => {});
  }

  toJSON(): SavedUpload {
    return { key: this.key, name: this.name, size: this.size, file: this.file };
  }

  async #send({ client, roomId, content }: Source): Promise<void> {
    const onProgress = (sentBytes: number): void => this.set({ state: "sending", sentBytes });
    const options = { key: this.key, onProgress, signal: this.#discarded.signal };
    const stopAsking = askBeforeUnload();
    onProgress(0);
    try {
      this.set({ state: "done", file: await client.upload(roomId, { name: this.name, content }, options) });
    } catch (error) {
      this.set({ state: "failed", error: describeError(error) });
    }
    stopAsking();
  }
}
