import type { Migration } from "./migration.ts";

export const growth: Migration = ({ KEY, CLUSTERED }) => `
CREATE INDEX deliveries_held ON deliveries (held_for, chain_id, room_id, id) WHERE state = 'held';
CREATE INDEX deliveries_failed ON deliveries (ended_at, room_id) WHERE state = 'failed';
CREATE INDEX message_terms_by_term ON message_terms (term);

-- 0 while the room has a message that is not in the search index.
ALTER TABLE room_heads ADD COLUMN is_indexed SMALLINT NOT NULL DEFAULT 1;
UPDATE room_heads SET is_indexed = 0 WHERE EXISTS (
  SELECT 1 FROM messages WHERE messages.room_id = room_heads.room_id
    AND messages.seq > COALESCE((SELECT seq FROM index_heads WHERE index_heads.room_id = room_heads.room_id), 0));
CREATE INDEX room_heads_unindexed ON room_heads (room_id) WHERE is_indexed = 0;

-- How many Memories of a namespace are neither forgotten nor superseded. One that has none has no row.
CREATE TABLE memory_namespaces (
  scope_key ${KEY} NOT NULL,
  namespace ${KEY} NOT NULL,
  memories BIGINT NOT NULL,
  PRIMARY KEY (scope_key, namespace)
) ${CLUSTERED};
INSERT INTO memory_namespaces (scope_key, namespace, memories)
  SELECT scope_key, namespace, COUNT(*) FROM memories WHERE forgotten_at IS NULL AND superseded_by IS NULL
  GROUP BY scope_key, namespace;

-- When a postponement began, by which a clock that has been set back is known.
ALTER TABLE postponements ADD COLUMN since BIGINT NOT NULL DEFAULT 0;
`;
