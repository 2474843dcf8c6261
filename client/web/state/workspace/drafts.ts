import { useMemo } from "react";
import { type Draft, openDraft } from "../../store/drafts.ts";
import { ownedBy } from "../../store/saved.ts";
import { useStore } from "../../store/store.ts";
import { useClient } from "./workspace.ts";

/** Watches one of the person's drafts. */
export function useDraft<Value>(name: string): [value: Value | undefined, draft: Draft<Value>] {
  const { handle } = useClient().actor;
  const draft = useMemo(() => openDraft<Value>(ownedBy(handle, name)), [handle, name]);
  return [useStore(draft), draft];
}
