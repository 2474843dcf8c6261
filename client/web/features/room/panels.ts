import { Brain, Handshake, type LucideIcon, Paperclip, Settings2, Users, Zap } from "lucide-react";
import type { ComponentType } from "react";
import { lazyChunk } from "../../ui/chunks.ts";

export interface RoomPanel {
  title: string;
  /** With an icon, the panel gets a button in the room's header. */
  icon?: LucideIcon;
  /** `id` is whatever was given to `openPanel`. */
  Panel: ComponentType<{ id: string }>;
}

/** What can be shown beside a room's timeline, by its name in the address. */
export const roomPanels: Record<string, RoomPanel> = {
  memories: { title: "Memories", icon: Brain, Panel: lazyChunk(() => import("../memories/MemoriesPanel.tsx")) },
  members: { title: "Members", icon: Users, Panel: lazyChunk(() => import("./MembersPanel.tsx")) },
  files: { title: "Files", icon: Paperclip, Panel: lazyChunk(() => import("../files/FilesPanel.tsx")) },
  handoffs: { title: "Handoffs", icon: Handshake, Panel: lazyChunk(() => import("../handoffs/HandoffsPanel.tsx")) },
  automations: {
    title: "Automations",
    icon: Zap,
    Panel: lazyChunk(() => import("../automations/AutomationsPanel.tsx")),
  },
  settings: { title: "Settings", icon: Settings2, Panel: lazyChunk(() => import("./settings/SettingsPanel.tsx")) },
  delivery: { title: "Delivery", Panel: lazyChunk(() => import("../deliveries/DeliveryPanel.tsx")) },
};
