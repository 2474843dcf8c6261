import type { ComponentType } from "react";
import { TERMINAL_PAGE } from "../../../shared/sso.ts";
import { RoomPage } from "../features/room/RoomPage.tsx";
import { lazyChunk } from "../ui/chunks.ts";
import { HomePage } from "./HomePage.tsx";

/** The pages of a signed-in person. A page reads its path's parameters with `useParams`. */
export const routes: Record<string, ComponentType> = {
  "/": HomePage,
  "/rooms/:roomId": RoomPage,
  "/tasks": lazyChunk(() => import("../features/tasks/TasksPage.tsx")),
  "/search": lazyChunk(() => import("../features/search/SearchPage.tsx")),
  "/memories": lazyChunk(() => import("../features/memories/MemoriesPage.tsx")),
  "/handoffs": lazyChunk(() => import("../features/handoffs/HandoffsPage.tsx")),
  "/handoffs/:handoffId": lazyChunk(() => import("../features/handoffs/HandoffPage.tsx")),
  "/directory": lazyChunk(() => import("../features/directory/DirectoryPage.tsx")),
  "/needs-you": lazyChunk(() => import("../features/inbox/InboxPage.tsx")),
  "/manage": lazyChunk(() => import("../features/manage/ManagePage.tsx")),
  "/manage/agents/:handle": lazyChunk(() => import("../features/manage/AgentPage.tsx")),
  [TERMINAL_PAGE]: lazyChunk(() => import("../features/sign-in/TerminalPage.tsx")),
  "/account": lazyChunk(() => import("../features/account/AccountPage.tsx")),
};
