import { type Draft, draftsUnder, openDraft } from "../../store/drafts.ts";
import { ownedBy } from "../../store/saved.ts";
import { Store } from "../../store/store.ts";

type EditDraft = Draft<{ text: string }>;

/** The ids of a room's messages that the person has begun to change. The new texts are drafts. */
export class UnsavedEdits extends Store<string[]> {
  readonly #prefix: string;
  readonly #drafts = new Map<string, EditDraft>();
  readonly #stops: (() => void)[] = [];

  constructor(handle: string, roomId: string) {
    super([]);
    this.#prefix = ownedBy(handle, `edit:${roomId}:`);
    for (const messageId of draftsUnder(this.#prefix)) this.draftOf(messageId);
    this.#list();
  }

  draftOf(messageId: string): EditDraft {
    const known = this.#drafts.get(messageId);
    if (known) return known;
    const draft: EditDraft = openDraft(this.#prefix + messageId);
    this.#drafts.set(messageId, draft);
    this.#stops.push(draft.subscribe(() => this.#list()));
    return draft;
  }

  finish(messageId: string): void {
    this.#drafts.get(messageId)?.finish();
  }

  close(): void {
    for (const stop of this.#stops) stop();
  }

  #list(): void {
    this.set([...this.#drafts].flatMap(([messageId, draft]) => (draft.value ? messageId : [])));
  }
}
