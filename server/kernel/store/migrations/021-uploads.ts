import type { Migration } from "./migration.ts";

export const uploads: Migration = ({ KEY, CLUSTERED }) => `
  -- Content that waits to become a file of a handoff's revision.
  CREATE TABLE handoff_uploads (
    id ${KEY} PRIMARY KEY,
    author ${KEY} NOT NULL,
    sha256 ${KEY} NOT NULL,
    created_at BIGINT NOT NULL
  ) ${CLUSTERED};

  -- Set for a turn's reply that was sent with \`question: true\`.
  ALTER TABLE messages ADD COLUMN is_question SMALLINT;
  UPDATE messages SET is_question = 1 WHERE id IN (SELECT message_id FROM waits WHERE id LIKE 'wait%');

  -- The session or token that last set it up, if a password bought that.
  ALTER TABLE webhooks ADD COLUMN password_credential_id TEXT;
  ALTER TABLE schedules ADD COLUMN password_credential_id TEXT;
`;
