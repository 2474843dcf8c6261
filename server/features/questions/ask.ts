import { hash } from "node:crypto";
import type { Actor } from "../../../shared/entities/actor.ts";
import type { Question } from "../../../shared/entities/question.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import { MAX_RECIPIENTS } from "../../../shared/limits.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { APPROVE, DENY, mayAnswer } from "../../../shared/questions.ts";
import { addMessage } from "../../content/messages/add.ts";
import { findMessage } from "../../content/messages/rows.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { lockOwnDelivery } from "../../turns/deliveries/access.ts";
import { assertRunning } from "../../turns/deliveries/attempts.ts";
import type { LockedDelivery } from "../../turns/deliveries/lock.ts";
import { saveWithoutEvent } from "../../turns/deliveries/save.ts";
import type { Call } from "../../workspace/identity/call.ts";
import { peopleOfTeam } from "../../workspace/identity/rights.ts";
import { refreshTeamInboxes } from "../../workspace/identity/teams.ts";
import { canWrite } from "../../workspace/rooms/access.ts";
import { pauseDeadline } from "./deadline.ts";
import { readQuestionAs, readQuestions } from "./rows.ts";

type Terms = Pick<Question, "kind" | "options" | "allowsText" | "person" | "team">;

export async function askQuestion(call: Call, input: Parsed<"question.ask">): Promise<Output<"question.ask">> {
  const { question } = await call.write((tx) => putQuestion(tx, call.caller, input));
  return input.waitMs === 0 ? { question } : awaitAnswer(call, { questionId: question.id, waitMs: input.waitMs });
}

/** The question is in the store, so a client can resume waiting on any node, even after a restart. */
export function awaitAnswer(
  { node, caller, origin }: Call,
  { questionId, waitMs }: Parsed<"question.get">,
): Promise<Output<"question.get">> {
  const until = performance.now() + waitMs;
  const look = async (): Promise<Output<"question.get"> | undefined> => {
    const { question } = await node.store.read((db) => readQuestionAs(db, caller, questionId));
    return question.state === "open" && performance.now() < until ? undefined : { question };
  };
  return node.waiters.until(questionId, origin.signal, look, waitMs);
}

function termsOf(agent: Actor, input: Parsed<"question.ask">): Terms {
  const options = input.kind === "approval" && input.options.length === 0 ? [APPROVE, DENY] : input.options;
  const allowsText = input.allowsText ?? options.length === 0;
  if (options.length === 0 && !allowsText)
    throw refuseField("invalid", "options", "are needed unless the question takes words (allowsText).");
  const team = input.audience === "team" ? (agent.teams[0] as string) : null;
  return { kind: input.kind, options, allowsText, person: input.to ?? null, team };
}

async function putQuestion(
  tx: Transaction,
  agent: Actor,
  input: Parsed<"question.ask">,
): Promise<{ question: Question }> {
  const turn = await lockOwnDelivery(tx, agent, input.deliveryId);
  const { room, delivery } = turn;
  assertRunning(delivery, input.attempt);
  const terms = termsOf(agent, input);
  const fingerprint = hash("sha256", JSON.stringify([input.text, terms]), "base64url");
  const earlier = await reuseEarlierCard(tx, turn, input.attempt, fingerprint);
  if (earlier) return { question: earlier };

  const to = await whomToAsk(tx, turn, agent, terms);
  const question: Question = { id: newId("msg"), deliveryId: delivery.id, ...terms, state: "open", answer: null };
  addMessage(tx, room, {
    id: question.id,
    author: agent.handle,
    text: input.text,
    to,
    chainId: delivery.chainId,
    extras: { question },
  });
  tx.run(
    `INSERT INTO questions (id, room_id, delivery_id, attempt, fingerprint, team, state, time_left_ms)
     VALUES ($1, $2, $3, $4, $5, $6, 'open', $7)`,
    question.id,
    room.id,
    delivery.id,
    input.attempt,
    fingerprint,
    question.team,
    await pauseDeadline(tx, delivery),
  );
  delivery.hasQuestions = true;
  saveWithoutEvent(tx, delivery);
  await refreshTeamInboxes(tx, question.team);
  return { question };
}

/**
 * An agent that was restarted asks its questions again, and gets the cards from its earlier attempt. An attempt can
 * reuse each card only once, so that one approval never covers two actions.
 */
async function reuseEarlierCard(
  tx: Transaction,
  { delivery }: LockedDelivery,
  attempt: number,
  fingerprint: string,
): Promise<Question | undefined> {
  const card = await tx.get<{ id: string; state: Question["state"] }>(
    `SELECT id, state FROM questions WHERE delivery_id = $1 AND attempt < $2 AND fingerprint = $3 AND state <> 'withdrawn'
     ORDER BY id LIMIT 1`,
    delivery.id,
    attempt,
    fingerprint,
  );
  if (!card) return undefined;
  const timeLeftMs = card.state === "open" ? await pauseDeadline(tx, delivery) : 0;
  tx.run("UPDATE questions SET attempt = $2, time_left_ms = $3 WHERE id = $1", card.id, attempt, timeLeftMs);
  return (await readQuestions(tx, [card.id]))[0];
}

/** Chooses whom the card addresses: whoever began the work if they may answer it, and otherwise all members who may. */
async function whomToAsk(
  tx: Transaction,
  { room, delivery }: LockedDelivery,
  agent: Actor,
  terms: Terms,
): Promise<string[]> {
  const people =
    terms.team === null ? Array.from(room.members.values(), ({ actor }) => actor) : await peopleOfTeam(tx, agent);
  const eligible = people.filter((person) => mayAnswer(person, terms, canWrite(room, person.handle)));
  if (eligible.length === 0) throw nobodyToAsk(terms);
  const here = eligible.map(({ handle }) => handle).filter((handle) => room.members.has(handle));
  const opening = delivery.fromAgent ? await findMessage(tx, delivery.chainId) : undefined;
  const starter = delivery.fromAgent ? (opening?.author ?? opening?.source?.owner) : delivery.sender;
  return starter && here.includes(starter) ? [starter] : here.slice(0, MAX_RECIPIENTS);
}

function nobodyToAsk({ person, team }: Terms): RoomcallError {
  const where = team === null ? "who can write in this room" : `of the team ${team}`;
  if (person !== null) return refuseField("invalid", "to", `@${person} is not a person ${where}.`);
  const advice = team === null ? 'Add one, or ask with audience "team".' : "An admin can add one.";
  return new RoomcallError("invalid", `There is no person ${where} to answer. ${advice}`);
}
