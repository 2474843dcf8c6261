import type { memoryOperations } from "../../../shared/operations/memories.ts";
import { forgetMemory, pinMemory, updateMemory } from "../../content/memories/change.ts";
import { importMemories } from "../../content/memories/import.ts";
import { listNamespaces } from "../../content/memories/namespaces.ts";
import { getMemory, listMemories, listVersions, searchMemories } from "../../content/memories/read.ts";
import { setRetention } from "../../content/memories/retention.ts";
import { saveAndCompare } from "../../features/recall/save.ts";
import type { HandlersOf } from "./handler.ts";

export const memoryHandlers: HandlersOf<typeof memoryOperations> = {
  "memory.save": { run: saveAndCompare },
  "memory.get": { read: getMemory },
  "memory.list": { read: listMemories },
  "memory.search": { run: searchMemories },
  "memory.update": { write: updateMemory },
  "memory.pin": { write: pinMemory },
  "memory.history": { read: listVersions },
  "memory.forget": { write: forgetMemory },
  "memory.namespaces": { read: listNamespaces },
  "memory.setRetention": { write: setRetention },
  "memory.import": { write: importMemories },
};
