import type { Question } from "../../../shared/entities/question.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { findOption, mayAnswer } from "../../../shared/questions.ts";
import { isoTime } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { LockedDelivery } from "../../turns/deliveries/lock.ts";
import { lockDelivery } from "../../turns/deliveries/lock.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertPerson } from "../../workspace/identity/rights.ts";
import { assertCanWrite } from "../../workspace/rooms/access.ts";
import { closeQuestion } from "./close.ts";
import { type QuestionMessage, readQuestionAs } from "./rows.ts";

/** Reads the card again under its room's lock, since another answer may have come first. */
async function lockQuestionAs(tx: Transaction, caller: Caller, id: string): Promise<[LockedDelivery, QuestionMessage]> {
  const { question } = await readQuestionAs(tx, caller, id);
  return [await lockDelivery(tx, question.deliveryId), await readQuestionAs(tx, caller, id)];
}

export async function answerQuestion(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"question.answer">,
): Promise<Output<"question.answer">> {
  const [turn, message] = await lockQuestionAs(tx, caller, input.questionId);
  const { question } = message;
  assertPerson(caller, "answer a question or give an approval");
  if (question.team === null) assertCanWrite(turn.room, caller.handle);
  if (!mayAnswer(caller, question, true)) {
    const who = question.person === null ? `a person of the team ${question.team}` : `@${question.person}`;
    throw new RoomcallError("forbidden", `Only ${who} can answer this.`);
  }
  if (question.state !== "open") {
    const why = question.answer ? `@${question.answer.by} has already answered` : "The question was withdrawn";
    throw new RoomcallError("conflict", `${why}.`, { state: question.state });
  }
  const option = chosenOption(question, input);
  const answer = { by: caller.handle, option, text: input.text ?? null, answeredAt: isoTime(tx.now) };
  return { question: await closeQuestion(tx, turn, message, answer) };
}

function chosenOption({ options, allowsText }: Question, { option, text }: Parsed<"question.answer">): string | null {
  if (option === undefined && allowsText && text !== undefined) return null;
  const chosen = option === undefined ? undefined : findOption(options, option);
  if (chosen !== undefined) return chosen;
  if (options.length === 0) throw refuseField("invalid", "text", "is required, since the question has no options.");
  throw refuseField("invalid", "option", `must be one of ${JSON.stringify(options)}.`, { options });
}

export async function withdrawQuestion(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"question.withdraw">,
): Promise<Output<"question.withdraw">> {
  const [turn, message] = await lockQuestionAs(tx, caller, input.questionId);
  if (message.author !== caller.handle) {
    throw new RoomcallError("forbidden", `Only @${message.author} can withdraw this. Cancel its delivery instead.`);
  }
  const { question } = message;
  return { question: question.state === "open" ? await closeQuestion(tx, turn, message, null) : question };
}
