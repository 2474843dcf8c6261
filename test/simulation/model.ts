import { formBatch, type Terms } from "./lanes.ts";
import { type Chain, isAgent, isRunning, type Job, LIMITS, MINUTE, type Post, servedBy, type Wait } from "./ledger.ts";
import { causedBy, Posting, requestTo } from "./posting.ts";
import { namedIn, type Speech } from "./speech.ts";

export const LEASE_MS = 10 * MINUTE;
export const ASK_MS = 5 * MINUTE;

/** What each command does to the ledger. Each gives the error code that the server must answer with, or "ok". */
export class Model extends Posting {
  reset(room: string, agent: string) {
    if (!this.isIn(room, agent)) return "not_found";
    this.resets.set(`${agent} ${room}`, {});
    return "ok";
  }

  /** Starts an attempt, and says whether its turn is `fresh`. */
  start(job: Job, terms: Terms) {
    formBatch(this, job, terms);
    job.attempts.push(null);
    Object.assign(job, { leaseUntil: this.now + LEASE_MS, deadline: this.now + LIMITS.maxTurnMs, restsUntil: 0 });
    const reset = this.resets.get(`${job.agent} ${job.post.room}`);
    if (!reset || reset.toldIn?.ended === "processed") return false;
    reset.toldIn = job;
    return true;
  }

  /** The request that a turn serves, as far as its agent can still reach it. */
  returnAddress(job: Job) {
    const served = servedBy(job);
    return served && this.isIn(served.post.room, job.agent) ? served : undefined;
  }

  /** Does `deed` if the attempt may still be acted on. One that has already ended as `repeatOf` changes nothing. */
  #inTurn(job: Job, attempt: number, deed: () => unknown, repeatOf?: string) {
    if (!this.isIn(job.post.room, job.agent)) return "not_found";
    if (attempt !== job.attempts.length) return "lease_lost";
    if (job.attempts.at(-1) === repeatOf) return "ok";
    const finishesLate = repeatOf === "processed" && job.attempts.at(-1) === "expired" && !job.ended;
    if (!isRunning(job) && !finishesLate) return "lease_lost";
    const code = deed();
    return typeof code === "string" ? code : "ok";
  }

  heartbeat(job: Job, attempt: number) {
    return this.#inTurn(job, attempt, () => Object.assign(job, { leaseUntil: this.now + LEASE_MS }));
  }

  /** DEL-3: a turn that was running when the server stopped has a whole lease from its start. */
  restart() {
    for (const job of this.jobs.filter(isRunning)) job.leaseUntil = this.now + LEASE_MS;
  }

  release(job: Job, attempt: number) {
    return this.#inTurn(job, attempt, () => this.endAttempt(job, "released"), "released");
  }

  fail(job: Job, attempt: number, retry: boolean) {
    return this.#inTurn(job, attempt, () => this.#failAttempt(job, "failed", retry), "failed");
  }

  #failAttempt(job: Job, outcome: string, retry: boolean) {
    this.endAttempt(job, outcome);
    if (!retry || ++job.failures >= LIMITS.maxAttempts) this.end(job, "failed");
    else if (this.stateOf(job) === "queued") job.restsUntil = this.now + MINUTE;
  }

  complete(job: Job, attempt: number, reply?: { post: Post; speech: Speech }) {
    const deed = () => {
      this.endAttempt(job, "processed");
      if (reply) this.#reply(job, reply.post, reply.speech);
      this.end(job, "processed");
    };
    return this.#inTurn(job, attempt, deed, "processed");
  }

  /** DEL-6. Fills in the room that the post goes to. */
  #reply(turn: Job, post: Post, speech: Speech) {
    const { question } = speech;
    const names = speech.to ?? (question ? namedIn(speech) : speech.opening);
    const served = this.returnAddress(turn);
    const asker = served?.post.sender;
    const askedIn = (room) => {
      const named = this.reached(room, turn.agent, names);
      if (!question) return named.filter((name) => isAgent(name) && name !== asker);
      return named.length > 0 ? named : this.reached(room, turn.agent, [asker]);
    };
    const room = served && askedIn(turn.post.room).length === 0 ? served.post.room : turn.post.room;
    const asked = askedIn(room);
    const namesAsker = this.reached(room, turn.agent, [...names, ...namedIn(speech)]).includes(asker);
    const answers = served && !question && (asked.length === 0 || namesAsker);
    post.room = room;

    if (served && asked.includes(asker)) this.endAsk(served, "timed_out");
    const cause = causedBy(turn);
    for (const awaited of asked) if (!isAgent(awaited)) this.waits.push({ ...cause, post, awaited });
    this.deliver(post, [
      ...(answers ? this.answer(served, room) : []),
      ...asked.filter(isAgent).map((agent) => requestTo(agent, cause)),
    ]);
  }

  /** DEL-7 */
  ask(turn: Job, attempt: number, post: Post, to: string) {
    const inLane = (job, agent, room) => job.agent === agent && job.post.room === room;
    const leadsBack = (agent, room) =>
      inLane(turn, agent, room) ||
      this.jobs.some(
        (job) => this.isAsking(job) && inLane(job.ask.turn, agent, room) && leadsBack(job.agent, job.post.room),
      );
    return this.#inTurn(turn, attempt, () => {
      if (!this.isIn(post.room, turn.agent)) return "not_found";
      if (!this.isIn(post.room, to)) return "invalid";
      if (to === turn.agent || leadsBack(to, post.room)) return "would_deadlock";
      const [request] = this.deliver(post, [requestTo(to, causedBy(turn))]);
      request.ask = { turn, until: this.now + ASK_MS, outcome: request.held ? "held" : undefined };
    });
  }

  /** DEL-3 */
  pass(ms: number) {
    this.now += ms;
    for (const job of this.jobs.filter(isRunning)) {
      if (Math.min(job.leaseUntil, job.deadline) > this.now) continue;
      const timedOut = job.deadline <= job.leaseUntil;
      this.#failAttempt(job, timedOut ? "timed_out" : "expired", !timedOut);
    }
  }

  cancel(job: Job) {
    if (job.ended) return job.ended === "cancelled" ? "ok" : "conflict";
    this.end(job, "cancelled");
    return "ok";
  }

  retry(job: Job) {
    const possible = ["failed", "cancelled", "queued"].includes(this.stateOf(job));
    const wasWithdrawn = job.post.addressed?.includes(job.agent) === false;
    if (!possible || wasWithdrawn || job.post.deleted || !this.isIn(job.post.room, job.agent)) return "conflict";
    Object.assign(job, { ended: undefined, restsUntil: 0, failures: job.ended ? 0 : job.failures });
    return "ok";
  }

  #abandon(which: (wait: Wait) => boolean) {
    for (const { parent, request } of this.endWaits(which)) {
      if (request) this.endAsk(request, "cancelled");
      if (parent) parent.unsettled = "cancelled";
    }
  }

  delete(post: Post) {
    post.deleted = true;
    this.cancelAll((job) => job.post === post);
    this.#abandon((wait) => wait.post === post && !wait.request);
    return "ok";
  }

  remove(room: string, handle: string) {
    if (!this.members.get(room).delete(handle)) return "not_found";
    this.#tellPersonLeft(room, handle);
    for (const { request, awaited, post } of this.waits) {
      if (post.room === room && awaited === handle && request && !request.answered)
        this.tellNoAnswer(request, "cancelled");
    }
    this.#abandon(
      ({ post, awaited, request }) =>
        post.room === room && (post.sender === handle || (awaited === handle && !request)),
    );
    this.cancelAll((job) => job.agent === handle && job.post.room === room, "seq");
    return "ok";
  }

  /** DEL-8: one notice for all that an agent had asked the person for one request. */
  #tellPersonLeft(room: string, person: string) {
    const asked = this.waits.filter(
      ({ post, awaited, request }) => post.room === room && awaited === person && !request,
    );
    for (const question of asked) {
      const { post, chain, parent, depth } = question;
      const first = asked.find(
        (each) => each.post.sender === post.sender && each.chain === chain && each.parent === parent,
      );
      if (first !== question || chain.stopped) continue;
      const answer = { agent: post.sender, kind: "answer" as const, chain, parent, depth: depth - 1 };
      this.deliver({ room, sender: null }, [{ ...answer, outcome: "cancelled", question }]);
    }
  }

  pause(agent: string, paused: boolean) {
    this.paused[paused ? "add" : "delete"](agent);
    if (paused) for (const job of this.jobs) if (job.agent === agent) job.restsUntil = 0;
    return "ok";
  }

  resume(chain: Chain) {
    const held = this.jobs.filter((job) => job.chain === chain && job.held);
    if (held.length === 0 && !chain.stopped) return "ok";
    const depthBase = Math.max(chain.depthBase, ...held.map(({ depth }) => depth - 1));
    Object.assign(chain, { stopped: false, spent: [], depthBase });
    for (const job of held) job.held = false;
    return "ok";
  }

  stop(chain: Chain) {
    chain.stopped = true;
    this.endWaits((wait) => wait.chain === chain);
    this.cancelAll((job) => job.chain === chain);
    return "ok";
  }
}
