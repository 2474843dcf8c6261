import { MAX_FILES_PER_MESSAGE } from "../../../../shared/files.ts";
import { type Client, hasCode } from "../../../sdk/index.ts";
import { type SavedUpload, Upload } from "../../state/workspace/upload.ts";
import { type Draft, openDraft } from "../../store/drafts.ts";
import { ownedBy } from "../../store/saved.ts";
import { Store } from "../../store/store.ts";
import { toast } from "../../ui/toasts.tsx";

/** The files for the next message in one room. They go on uploading in another room, and finished ones outlive a reload. */
export class Uploads extends Store<Upload[]> {
  readonly #client: Client;
  readonly #roomId: string;
  readonly #draft: Draft<SavedUpload[]>;

  constructor(client: Client, roomId: string) {
    super([]);
    this.#client = client;
    this.#roomId = roomId;
    this.#draft = openDraft(ownedBy(client.actor.handle, `files:${roomId}`));
    this.#draft.subscribe(() => this.#show());
    this.#show();
    for (const upload of this.value) void this.#dropIfGone(upload);
  }

  add(files: File[]): void {
    const free = Math.max(0, MAX_FILES_PER_MESSAGE - this.value.length);
    if (files.length > free)
      toast(`A message takes ${MAX_FILES_PER_MESSAGE} files. Send the rest in another.`, "danger");
    this.include(
      files.slice(0, free).map((content) => Upload.start({ client: this.#client, roomId: this.#roomId, content })),
    );
  }

  include(uploads: Upload[]): void {
    for (const upload of uploads) {
      let { state } = upload.value;
      upload.subscribe(() => {
        const hasChanged = upload.value.state !== state;
        state = upload.value.state;
        if (hasChanged && this.value.includes(upload)) this.#keep([...this.value]);
      });
    }
    if (uploads.length > 0) this.#keep([...this.value, ...uploads]);
  }

  remove(upload: Upload): void {
    this.#keep(this.value.filter((other) => other !== upload));
    upload.discard();
  }

  /** They have gone with a message. */
  finish(): void {
    this.#draft.finish();
  }

  #keep(uploads: Upload[]): void {
    this.set(uploads);
    this.#draft.write(uploads.length > 0 ? uploads.map((upload) => upload.toJSON()) : undefined);
  }

  #show(): void {
    const held = ({ key }: SavedUpload): Upload | undefined =>
      this.value.find((upload) => upload.key === key && !upload.isLost);
    this.set((this.#draft.value ?? []).map((saved) => held(saved) ?? new Upload(saved)));
  }

  /** Another tab may have sent a file meanwhile, or the server dropped it. */
  async #dropIfGone(upload: Upload): Promise<void> {
    if (!upload.file) return;
    const isGone = await this.#client.call("file.get", { fileId: upload.file.id }).then(
      ({ file }) => Boolean(file.messageId || file.deletedAt),
      (error: unknown) => hasCode(error, "not_found"),
    );
    if (isGone) this.remove(upload);
  }
}

const byClient = new WeakMap<Client, Map<string, Uploads>>();

export function uploadsFor(client: Client, roomId: string): Uploads {
  const byRoom = byClient.get(client) ?? new Map<string, Uploads>();
  const uploads = byRoom.get(roomId) ?? new Uploads(client, roomId);
  byClient.set(client, byRoom.set(roomId, uploads));
  return uploads;
}
