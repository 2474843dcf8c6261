// Where a room's rows are, for erasing them. A test fails for any table that is neither here nor known to hold none.

/** Tables with a `room_id`, each with the columns that tell its rows in one room apart. */
export const BY_ROOM: Record<string, string> = {
  activities: "id",
  questions: "id",
  mentions: "handle, seq",
  waits: "id",
  lanes: "agent",
  changed_messages: "agent, message_id",
  resets: "agent",
  room_wakes: "room_id",
  retention_marks: "room_id",
  transfers: "id",
  schedules: "id",
  muted_rooms: "handle",
  message_terms: "term, block",
  message_places: "place",
  index_heads: "room_id",
  events: "last_seq",
};

/** Tables with the `scope_key` of the room's Memories, in the same form. */
export const BY_MEMORY_SCOPE: Record<string, string> = {
  memory_terms: "term, memory_id",
  memory_retentions: "namespace",
  memory_namespaces: "namespace",
  memory_scopes: "scope_key",
};

/** Tables whose `scope` is the room's id or the key of its Memories, in the same form. */
export const BY_VECTOR_SCOPE: Record<string, string> = { vector_blocks: "block", vectors: "block, item" };

/** Tables whose rows go with a row of the room, each with the column that holds that row's id. */
export const BY_PARENT = {
  messages: { given_messages: "message_id", consent_messages: "message_id" },
  deliveries: {
    earlier_attempts: "delivery_id",
    contexts: "delivery_id",
    consent_messages: "delivery_id",
    dismissed_failures: "delivery_id",
    asks: "request_id",
  },
  memories: { earlier_versions: "memory_id" },
} satisfies Record<string, Record<string, string>>;
