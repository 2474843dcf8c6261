// What the guarantees say about who owes what to whom, in memory and with no regard for speed.
import type { Speech } from "./speech.ts";

export const AGENTS = ["a", "b", "c", "d"];
export const PEOPLE = ["ana", "bo"];
export const MINUTE = 60_000;
export const LIMITS = { maxAttempts: 2, maxTurnMs: 20 * MINUTE, maxDepth: 3, maxExchanges: 3, maxChainDeliveries: 12 };

export const isAgent = (handle: string | null) => AGENTS.includes(handle as string);

export interface Chain {
  id?: string;
  stopped: boolean;
  depthBase: number;
  /** "asker asked" for each request, and "" for each answer, since it was last resumed. */
  spent: string[];
}

export interface Cause {
  chain: Chain;
  depth: number;
  /** The request that the asker was serving. */
  parent?: Job;
}

export interface Post {
  room: string;
  sender: string | null;
  id?: string;
  deleted?: boolean;
  followUp?: boolean;
  /** For one that was posted, and is no turn's reply: its names, its recipients, and the chain that it began. */
  speech?: Speech;
  addressed?: string[];
  chain?: Chain;
  /** The questions that were open when it was written, which alone it can answer. */
  couldAnswer?: Wait[];
}

/** A delivery. Its id, seq and consent are learnt from the server. */
export interface Job extends Cause {
  id?: string;
  seq?: number;
  post: Post;
  agent: string;
  kind: "request" | "answer";
  /** For an answer: the request that it answers, and how that ended if this is a notice. */
  answers?: Job;
  outcome?: string;
  /** For a notice that a person has left: the question that they were asked. */
  question?: Wait;
  /** A notice whose request has been restored since. */
  outdated?: boolean;
  held?: boolean;
  /** A notice of cancellation that its chain has already counted. */
  counted?: boolean;
  consent?: string;
  answered?: boolean;
  /** Its asker was stopped, and is to hear no more of it. */
  unwanted?: boolean;
  /** The first delivery of the batch that it has joined. */
  lead?: Job;
  interrupts: boolean;
  interrupted?: Job;
  /** How the latest thing done for this request ended, until `settle` has looked at it. */
  unsettled?: string;
  ask?: { turn: Job; until: number; outcome?: string };
  /** The outcome of each attempt, null while it runs. */
  attempts: (string | null)[];
  failures: number;
  restsUntil: number;
  leaseUntil?: number;
  deadline?: number;
  createdAt: number;
  ended?: string;
}

export interface Wait extends Cause {
  post: Post;
  awaited: string;
  request?: Job;
}

export const isRunning = (job: Job) => job.attempts.at(-1) === null;
export const servedBy = (job: Job) => (job.kind === "request" ? job : job.parent);
/** The request that a turn serves or, for what was asked outside any turn, the chain. */
export const requestKey = (job: Job) => servedBy(job) ?? job.chain;
export const newChain = (): Chain => ({ stopped: false, depthBase: 0, spent: [] });

export class Ledger {
  now = Date.UTC(2030, 0);
  readonly jobs: Job[] = [];
  readonly members = new Map<string, Set<string>>();
  readonly paused = new Set<string>();
  /** By "agent room". */
  readonly lastFinished = new Map<string, { job: Job; at: number }>();
  /** By "agent room": the lanes that were reset, with the last turn that was told so. */
  readonly resets = new Map<string, { toldIn?: Job }>();
  waits: Wait[] = [];

  isIn(room: string, handle?: string | null) {
    return this.members.get(room).has(handle);
  }

  stateOf(job: Job) {
    const isHeld = job.held || job.consent === "pending" || this.paused.has(job.agent);
    return job.ended ?? (isRunning(job) ? "processing" : isHeld ? "held" : "queued");
  }

  membersOf(first: Job) {
    return this.jobs.filter((job) => job.lead === first && !job.ended);
  }

  /** Makes a message's deliveries, all held if an agent's would pass a limit (LOOP-2). */
  deliver(
    post: Post,
    wakes: (Cause & Pick<Job, "agent" | "kind" | "answers" | "outcome" | "question" | "interrupted">)[],
    interrupts = false,
  ) {
    const held = isAgent(post.sender) && wakes.length > 0 && !this.spend(post, wakes);
    return wakes.map((wake) => {
      const job = { ...wake, post, held, interrupts, attempts: [], failures: 0, restsUntil: 0, createdAt: this.now };
      this.jobs.push(job);
      if (isAgent(post.sender) && job.kind === "request") this.awaitAnswer(job);
      return job as Job;
    });
  }

  awaitAnswer(request: Job) {
    const { chain, depth, parent, post, agent } = request;
    this.waits.push({ chain, depth, parent, post, awaited: agent, request });
  }

  spend(post: Post, wakes: (Cause & Pick<Job, "agent" | "kind">)[]) {
    const { chain } = wakes[0];
    const spent = [
      ...chain.spent,
      ...wakes.map(({ kind, agent }) => (kind === "request" ? `${post.sender} ${agent}` : "")),
    ];
    const fits =
      !chain.stopped &&
      spent.length <= LIMITS.maxChainDeliveries &&
      spent.every((pair) => pair === "" || spent.filter((other) => other === pair).length <= LIMITS.maxExchanges) &&
      wakes.every(({ kind, depth }) => kind === "answer" || depth - chain.depthBase <= LIMITS.maxDepth);
    if (fits) chain.spent = spent;
    return fits;
  }

  endWaits(which: (wait: Wait) => boolean) {
    const ended = this.waits.filter(which);
    this.waits = this.waits.filter((wait) => !ended.includes(wait));
    return ended;
  }

  isAsking({ ask }: Job) {
    return ask !== undefined && ask.outcome === undefined && ask.until > this.now;
  }

  /** DEL-7: says whether the request's asker was still waiting inside its turn. */
  endAsk(request: Job, outcome: string) {
    if (!this.isAsking(request)) return false;
    request.ask.outcome = outcome;
    return true;
  }

  /** The wake, if any, that an answer to this request makes in this room. */
  answer(request: Job, room: string, outcome?: string) {
    const { post, chain, parent, depth } = request;
    if (!isAgent(post.sender) || request.unwanted) return [];
    request.answered = true;
    if (this.isIn(room, post.sender) && !this.endAsk(request, outcome ?? "answered")) {
      return [
        { agent: post.sender, kind: "answer" as const, chain, parent, depth: depth - 1, answers: request, outcome },
      ];
    }
    this.endWaits((wait) => wait.request === request);
    return [];
  }

  endAttempt(job: Job, outcome: string) {
    job.attempts[job.attempts.length - 1] = outcome;
    for (const request of this.jobs) if (request.ask?.turn === job) this.endAsk(request, "timed_out");
  }

  end(job: Job, state: string) {
    if (isRunning(job)) this.endAttempt(job, "cancelled");
    Object.assign(job, { ended: state, held: false, restsUntil: 0 });
    this.lastFinished.set(`${job.agent} ${job.post.room}`, { job, at: this.now });
    if (job.answers && !job.outdated) this.endWaits((wait) => wait.request === job.answers);
    const served = servedBy(job);
    if (served) served.unsettled = state;

    // DEL-10: a batch is processed together, and any other end of one member costs the rest nothing.
    for (const member of this.membersOf(job).sort((x, y) => x.seq - y.seq)) {
      if (state === "processed") this.end(member, state);
      else member.lead = undefined;
    }
    if (state !== "cancelled" || !job.lead) return;
    if (isRunning(job.lead)) this.endAttempt(job.lead, "cancelled");
    job.lead = undefined;
  }

  cancelAll(which: (job: Job) => boolean, order: "seq" | "id" = "id") {
    const open = this.jobs.filter((job) => !job.ended && which(job));
    for (const job of open.sort((x, y) => (x[order] < y[order] ? -1 : 1))) this.end(job, "cancelled");
  }

  tellNoAnswer(request: Job, outcome: string) {
    const { room, sender } = request.post;
    if (request.chain.stopped || !this.isIn(room, sender)) this.endWaits((wait) => wait.request === request);
    else this.deliver({ room, sender: null }, this.answer(request, room, outcome));
  }

  /** DEL-8 */
  settle() {
    for (const request of this.jobs.filter((job) => job.unsettled)) {
      const awaits = this.waits.some(({ parent }) => parent === request);
      const hasTurnsLeft = this.jobs.some((job) => servedBy(job) === request && !job.ended);
      if (isAgent(request.post.sender) && !request.answered && !awaits && !hasTurnsLeft)
        this.tellNoAnswer(request, request.unsettled);
      request.unsettled = undefined;
    }
  }
}
