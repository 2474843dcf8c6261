import type { Actor } from "../../../shared/entities/actor.ts";
import type { Message } from "../../../shared/entities/message.ts";
import { newId } from "../../../shared/ids.ts";
import { isAgentIn, resolveNames } from "../../content/messages/addressing.ts";
import { namesIn } from "../../content/messages/names.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { canWrite } from "../../workspace/rooms/access.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { addWait, readQuestionWaits, type Wait } from "../answers/waits.ts";
import type { Cause } from "../chains/cause.ts";
import { findDelivery } from "../deliveries/rows.ts";

/** What an edit does to the people that a reply with `question: true` awaits. Agents are asked by deliveries. */
interface QuestionMove {
  cause: Cause;
  /** Those who are asked now, and were not. */
  people: string[];
  /** The waits for those who are no longer asked. */
  stale: Wait[];
}

/** DEL-6: a question is put to those it names, or else to the asker. That holds for its new text too. */
export async function planQuestionMove(
  tx: Transaction,
  room: LockedRoom,
  author: Actor,
  { before, text, givenTo }: { before: Message; text: string; givenTo: string[] | undefined },
  cause: Cause,
): Promise<QuestionMove | undefined> {
  const asker = cause.parentId === null ? undefined : (await findDelivery(tx, cause.parentId))?.sender;
  const isAwaitable = (handle: string): boolean => !isAgentIn(room, handle) && canWrite(room, handle);
  const askedIn = (words: string): string[] => {
    const named = resolveNames(room, author, givenTo ?? namesIn(words).named).to;
    return named.length === 0 && asker && isAwaitable(asker) ? [asker] : named;
  };
  const [askedBefore, askedNow] = [askedIn(before.text), askedIn(text)];
  // With nobody to take their place, those who were asked may still answer.
  if (askedNow.length === 0) return undefined;
  const waits = await readQuestionWaits(tx, before);
  const hadIt = [...askedBefore, ...waits.map(({ awaited }) => awaited)];
  return {
    cause,
    people: askedNow.filter((handle) => isAwaitable(handle) && !hadIt.includes(handle)),
    stale: waits.filter(({ awaited }) => !askedNow.includes(awaited)),
  };
}

export function awaitPeople(tx: Transaction, message: Message, { cause, people }: QuestionMove): void {
  for (const awaited of people) addWait(tx, { ...cause, id: newId("wait"), awaited, message });
}
