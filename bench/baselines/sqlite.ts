// The least that SQLite can do for a durable mention: eight prepared statements a trip, in shared commits.
import { fdatasync, openSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { DatabaseSync } from "@photostructure/sqlite";
import { announce, askAgent, serve } from "./gateway.ts";
import type { BaselineMessage, Work } from "./protocol.ts";

const database = new DatabaseSync("bare.db");
// As in Roomcall, the log is synced off the event loop, before anyone is answered.
database.exec(`
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  PRAGMA wal_autocheckpoint = 8000;
  CREATE TABLE rooms (id TEXT PRIMARY KEY, seq INTEGER);
  CREATE TABLE messages (id INTEGER PRIMARY KEY, room_id TEXT, seq INTEGER, author TEXT, text TEXT, UNIQUE (room_id, seq));
  CREATE TABLE deliveries (message_id INTEGER PRIMARY KEY, agent TEXT, state TEXT);
  CREATE TABLE attempts (message_id INTEGER PRIMARY KEY, outcome TEXT)`);
const log = openSync("bare.db-wal", "r+");

const nextSeq = database.prepare(
  "INSERT INTO rooms VALUES (?, 1) ON CONFLICT DO UPDATE SET seq = seq + 1 RETURNING seq",
);
const addMessage = database.prepare("INSERT INTO messages (room_id, seq, author, text) VALUES (?, ?, ?, ?)");
const addDelivery = database.prepare("INSERT INTO deliveries VALUES (?, ?, 'processing')");
const addAttempt = database.prepare("INSERT INTO attempts VALUES (?, NULL)");
const endDelivery = database.prepare("UPDATE deliveries SET state = 'processed' WHERE message_id = ?");
const endAttempt = database.prepare("UPDATE attempts SET outcome = 'processed' WHERE message_id = ?");

let synced: Promise<void> = Promise.resolve();

async function commitAfter(earlier: Promise<void>): Promise<void> {
  await earlier;
  await setImmediate();
  database.exec("COMMIT");
  await promisify(fdatasync)(log);
}

/** Whatever is written while one commit is being synced shares the next. */
async function write<Result>(work: () => Result): Promise<Result> {
  if (!database.isTransaction) {
    database.exec("BEGIN");
    synced = commitAfter(synced);
  }
  const result = work();
  await synced;
  return result;
}

function append({ roomId, author, text }: BaselineMessage): string {
  return String(addMessage.run(roomId, nextSeq.get(roomId).seq, author, text).lastInsertRowid);
}

async function answer(requestId: string, work: Work): Promise<void> {
  const reply = await askAgent(work);
  const id = await write(() => {
    endDelivery.run(requestId);
    endAttempt.run(requestId);
    return append(reply);
  });
  announce(id, reply);
}

serve(async (message, agent) => {
  const requestId = await write(() => {
    const id = append(message);
    if (agent) {
      addDelivery.run(id, agent);
      addAttempt.run(id);
    }
    return id;
  });
  if (agent) void answer(requestId, { agent, message });
  return requestId;
});
