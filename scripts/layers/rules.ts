/** Stands for the files that lie directly in a folder, which count as one part of it. */
export const OWN_FILES = ".";

export interface Rules {
  /**
   * For a folder: its parts in layers, from the top down. A part imports from its own layer and those below it. In
   * every folder, listed or not, the parts form no cycle.
   */
  layers: Record<string, string[][]>;
  /** Folders whose parts are one unit, and may import each other. */
  units: string[];
  /** For a folder: the tables that it alone writes, and that no folder below it reads. */
  tables: Record<string, string>;
  /** Folders whose SQL may name any table. */
  anyTable: string[];
}

export const RULES: Rules = {
  layers: {
    "": [["cli"], ["client", "server"], ["shared"]],
    cli: [[OWN_FILES], ["commands"], ["guide", "handoffs", "options"], ["format", "remote"], ["terminal"]],
    client: [["patterns", "runner", "web"], ["adapters"], ["sdk"]],
    "client/runner": [["doctor"], [OWN_FILES], ["kinds", "workplace"], ["program"]],
    "client/web": [[OWN_FILES], ["app"], ["features"], ["components"], ["state"], ["ui"], ["store"]],
    "client/web/features": [
      ["account", "directory", "inbox", "room", "search", "sign-in"],
      ["automations", "manage", "tasks", "timeline"],
      ["composer", "deliveries"],
      ["files", "handoffs", "memories", "questions", "reactions"],
    ],
    "client/web/components": [
      ["messages", "rooms"],
      ["actors", "markdown", "page"],
    ],
    "client/web/state": [["room"], ["workspace"]],
    server: [[OWN_FILES], ["app"], ["features"], ["turns"], ["content"], ["workspace"], ["kernel"]],
    "server/app": [[OWN_FILES], ["transports"], ["calls", "data", "operating"], ["handlers"]],
    "server/features": [
      ["governing", "oauth", "sign-on"],
      ["accounts"],
      ["notifications"],
      ["deleting", "inbox", "membership", "recall", "retention", "room-state", "stats"],
      ["retrying"],
      ["transfers"],
      ["endpoints", "handoffs", "questions", "reactions", "schedules", "webhooks"],
    ],
    "server/content": [["memories"], ["files"], ["search"], ["embeddings", "messages"]],
    "server/workspace": [["storage", "subscriptions"], ["rooms"], ["events"], ["identity"], ["audit"]],
    "server/kernel": [[OWN_FILES], ["bus", "outbound", "store"], ["runtime"]],
  },
  units: ["server/turns", "shared"],
  tables: {
    "server/app/calls": "receipts",
    "server/features/governing": "room_erasures",
    "server/features/oauth": "oauth_clients",
    "server/features/sign-on": "sso_attempts terminal_logins",
    "server/features/inbox": "dismissed_failures",
    "server/features/retention": "retention_marks",
    "server/features/transfers": "transfers owed_records receiver_health",
    "server/features/handoffs": `handoffs handoff_revisions handoff_items handoff_contents handoff_leftovers handoff_grants
      handoff_annotations handoff_audit handoff_offers handoff_outcomes handoff_strays handoff_uploads`,
    "server/features/webhooks": "webhooks webhook_calls webhook_repeats",
    "server/features/notifications": "notification_channels muted_rooms",
    "server/features/schedules": "schedules",
    "server/features/endpoints": "endpoints",
    "server/features/questions": "questions",
    "server/turns": `deliveries earlier_attempts lanes postponements daily_turns daily_costs waits asks chains room_wakes
      consent_messages contexts given_messages changed_messages resets activities`,
    "server/content/memories": `memories memory_scopes memory_namespaces earlier_versions memory_terms memory_retentions
      import_parts`,
    "server/content/search": "index_heads message_places message_terms documents passages passage_terms",
    "server/content/embeddings": "vectors vector_blocks",
    "server/content/files": "files chunks uploads contents content_holds",
    "server/content/messages": "messages mentions",
    "server/workspace/rooms": "rooms room_heads members",
    "server/workspace/storage": "storage_use",
    "server/workspace/events": "events",
    "server/workspace/identity": "teams actors credentials invitations sso_links oauth_tokens",
    "server/workspace/audit": "audit",
    "server/kernel/store": "facts migrations",
  },
  anyTable: ["server/kernel/store/migrations", "server/app/data", "server/features/governing"],
};
