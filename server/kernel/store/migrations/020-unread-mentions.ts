import type { Migration } from "./migration.ts";

export const unreadMentions: Migration = () => `
ALTER TABLE mentions ADD COLUMN unread SMALLINT NOT NULL DEFAULT 0;
UPDATE mentions SET unread = 1 WHERE seq > (
  SELECT read_seq FROM members WHERE members.room_id = mentions.room_id AND members.handle = mentions.handle);
CREATE INDEX mentions_unread ON mentions (handle, room_id, unread, seq) WHERE unread = 1;
`;
