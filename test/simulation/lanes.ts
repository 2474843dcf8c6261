// Which delivery an agent's next turn is for, and what else that turn takes (DEL-2, DEL-9 to DEL-11).
import { isAgent, isRunning, type Job, type Ledger, requestKey, type Wait } from "./ledger.ts";

export interface Terms {
  batch: boolean;
  gatherMs?: number;
}

const bySeq = (x: Job, y: Job) => x.seq - y.seq;
const isFromPerson = (answer: Job) => !answer.answers && !answer.question;
const waitsFor = (ledger: Ledger, job: Job) =>
  ledger.waits.filter(({ post, parent, chain }) => post.sender === job.agent && (parent ?? chain) === requestKey(job));

/** The agent's answers to the request that this delivery serves. */
export const answersBeside = (ledger: Ledger, job: Job) =>
  ledger.jobs.filter(
    (each) => each.kind === "answer" && each.agent === job.agent && requestKey(each) === requestKey(job),
  );

export const waitsForTurn = (ledger: Ledger, job: Job) =>
  ledger.jobs.some((each) => isRunning(each) && each.agent === job.agent && requestKey(each) === requestKey(job));

export function isGathering(ledger: Ledger, job: Job, gatherMs: number) {
  if (job.kind === "request" || job.attempts.length > 0) return false;
  const isHeld = (request: Job): boolean =>
    ledger.jobs.some((each) => (each === request || each.parent === request) && ledger.stateOf(each) === "held") ||
    ledger.waits.some(({ request: below }) => below?.parent === request && !below.answered && isHeld(below));
  const isComing = ({ request }: Wait) => !request || !(request.answered || isHeld(request));
  const endsIt = (answer: Job) =>
    ledger.stateOf(answer) === "queued" && (isFromPerson(answer) || answer.createdAt <= ledger.now - gatherMs);
  return waitsFor(ledger, job).some(isComing) && !answersBeside(ledger, job).some(endsIt);
}

/** For each room, the delivery that a worker of the agent could start there. */
export function ready(ledger: Ledger, agent: string, { batch, gatherMs }: Terms) {
  const mayStart = (job: Job) =>
    ledger.stateOf(job) === "queued" &&
    !job.lead &&
    job.restsUntil <= ledger.now &&
    !waitsForTurn(ledger, job) &&
    !(batch && isGathering(ledger, job, gatherMs));
  return [...ledger.members.keys()].flatMap((room) => {
    const lane = ledger.jobs.filter((job) => job.agent === agent && job.post.room === room);
    const inOrder = lane.filter(mayStart).sort((x, y) => Number(y.interrupts) - Number(x.interrupts) || bySeq(x, y));
    return lane.some(isRunning) ? [] : inOrder.slice(0, 1);
  });
}

/** Settles who else is in the batch of an attempt that is about to start. */
export function formBatch(ledger: Ledger, first: Job, { batch }: Terms) {
  const isQueued = (job: Job) => ledger.stateOf(job) === "queued";
  for (const member of ledger.membersOf(first)) if (!batch || !isQueued(member)) member.lead = undefined;
  if (!batch || first.attempts.length > 0) return;
  const followsUp = ({ kind, post }: Job) => kind === "request" && post.followUp && post.sender === first.post.sender;
  const related = first.kind === "answer" ? answersBeside(ledger, first) : ledger.jobs.filter(followsUp);
  if (first.kind === "request" && isAgent(first.post.sender)) return;
  for (const job of related) {
    const isBehind = job.agent === first.agent && job.post.room === first.post.room && job.seq > first.seq;
    const isFree = isQueued(job) && !job.lead && job.attempts.length === 0;
    if (isBehind && isFree && (first.consent || !job.consent)) job.lead = first;
  }
}

export const batchOf = (ledger: Ledger, first: Job) => [first, ...ledger.membersOf(first).sort(bySeq)];

/** DEL-6: who else a turn's agent has yet to hear from. An answer is awaited until a turn ends it. */
export function awaitedIn(ledger: Ledger, turn: Job) {
  const batch = batchOf(ledger, turn);
  const asked = waitsFor(ledger, turn).filter(
    ({ request }) => !request || !batch.some((job) => job.answers === request && !job.outdated),
  );
  const unread = answersBeside(ledger, turn).filter((job) => isFromPerson(job) && !job.ended && !batch.includes(job));
  return [...new Set([...asked.map(({ awaited }) => awaited), ...unread.map(({ post }) => post.sender)])].sort();
}
