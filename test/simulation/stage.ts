import { expect } from "vitest";
import type { Turn } from "../../shared/entities/turn.ts";
import { applyEvents } from "../../shared/reducer.ts";
import type { User } from "../support/user.ts";
import { startWorld } from "../support/world.ts";
import { Audit, messagesOf } from "./audit.ts";
import { answersBeside, awaitedIn, batchOf, ready, type Terms } from "./lanes.ts";
import { AGENTS, type Job, LIMITS, PEOPLE } from "./ledger.ts";
import { LEASE_MS, Model } from "./model.ts";

/** The one agent whose turns are pushed to it. The others poll. */
export const LISTENER = "d";
/** Its team must allow work that Bo, of another team, has a hand in. */
const GUARDED = "c";
const SOON = { interval: 2, timeout: 5000 };

/** A real server beside the model, on the model's clock, with a subscriber that follows its two rooms. */
export async function openStage(listenerTerms: Terms) {
  const audit = new Audit();
  const model = new Model();
  const world = await startWorld({ clock: () => model.now });
  const users: Record<string, User> = {};
  await world.admin.call("team.create", { name: "Sales" });
  for (const handle of PEOPLE) users[handle] = await world.person(handle, handle === "bo" ? { team: "Sales" } : {});
  for (const handle of AGENTS)
    users[handle] = await world.agent(handle, handle === GUARDED ? { takesWorkFrom: "team" } : {});
  const followed = new Map();
  for (const members of [Object.keys(users), ["ana", "a", "b", "d"]]) {
    const roomId = (await users.ana.call("room.create", { kind: "group", members, limits: LIMITS })).room.id;
    model.members.set(roomId, new Set(members));
    followed.set(roomId, await users.ana.call("room.get", { roomId }));
  }
  const rooms = [...followed.keys()];
  const outOfOrder = [];
  const turns: { job: Job; attempt: number }[] = [];
  let watcher: Awaited<ReturnType<User["socket"]>>;
  let listener: typeof watcher;
  const pushed: Turn[] = [];
  const listen = (concurrency?: number) =>
    listener.emit("delivery.listen", { leaseMs: LEASE_MS, concurrency, ...listenerTerms });

  async function reconnect() {
    for (const old of [watcher, listener]) old?.socket.close();
    [watcher, listener] = await Promise.all([users.ana.socket(), users[LISTENER].socket()]);
    watcher.socket.on("events", ({ roomId, events }) => {
      const state = followed.get(roomId);
      if (events.some(({ seq }, index) => seq !== state.seq + 1 + index)) outOfOrder.push(events);
      followed.set(roomId, applyEvents(state, events));
    });
    listener.socket.on("turn", (turn) => pushed.push(turn));
    await listen();
    for (const [roomId, { seq, epoch }] of followed)
      await watcher.emit("room.subscribe", { roomId, after: seq, epoch });
  }

  const read = () =>
    Promise.all(rooms.map(async (roomId) => (await watcher.emit("room.get", { roomId, limit: 500 })).data));

  /** The rooms as the subscriber has them, once it has caught up. */
  async function catchUp() {
    const heads = await Promise.all(rooms.map((roomId) => watcher.emit("room.get", { roomId, limit: 0 })));
    const isLevel = () => rooms.every((roomId, index) => followed.get(roomId).seq >= heads[index].data.seq);
    if (!isLevel()) await expect.poll(isLevel, SOON).toBe(true);
    const states = [...followed.values()];
    audit.see(states);
    return states;
  }

  /** Gives the model's new deliveries the ids of the server's. What the model cannot know is which notice came first. */
  function learn(states) {
    const known = new Set(model.jobs.map(({ id }) => id));
    const messages = states.flatMap((state) => state.messages);
    for (const delivery of states.flatMap((state) => state.deliveries).filter(({ id }) => !known.has(id))) {
      const { replyTo, author, text } = messages.find(({ id }) => id === delivery.messageId);
      const isIt = ({ answers, question }: Job) =>
        author !== null ||
        ((answers ?? question).post.id === replyTo && text.includes(`to @${answers?.agent ?? question.awaited}`));
      const job = model.jobs.find(
        (each) => !each.id && each.agent === delivery.agent && each.post.sender === author && isIt(each),
      );
      expect(job, `nobody should have had ${JSON.stringify({ ...delivery, text })}`).toBeDefined();
      Object.assign(job, { id: delivery.id, seq: delivery.seq });
      job.post.id = delivery.messageId;
      job.chain.id ??= delivery.chainId;
      if (job.outcome !== "cancelled") continue;
      job.held = ["maxChainDeliveries", "stopped"].includes(delivery.heldFor);
      if (!job.held && !job.counted) job.chain.spent.push("");
      expect(job.chain.spent.length).toBeLessThanOrEqual(LIMITS.maxChainDeliveries);
    }
    for (const { id, consent } of states.flatMap((state) => state.deliveries).filter(({ consent }) => consent)) {
      const job = model.jobs.find((each) => each.id === id);
      job.consent = consent.state;
      if (consent.state === "pending") job.restsUntil = 0;
    }
    const unguarded = model.jobs.filter((job) => job.agent === GUARDED && job.post.sender === "bo" && !job.consent);
    expect(
      unguarded.map(({ id }) => id),
      "ACC-4: work from another team is put to the agent's own",
    ).toEqual([]);
  }

  /** A turn has begun. It must be one that the model could start, and carry what the model says. */
  function start(turn: Turn, terms: Terms) {
    audit.given(turn);
    const possible = ready(model, turn.agent, terms);
    expect(
      possible.map(({ id }) => id),
      "DEL-2: the turn is the next of its lane",
    ).toContain(turn.deliveryId);
    const job = possible.find(({ id }) => id === turn.deliveryId);
    const fresh = model.start(job, terms);
    turns.push({ job, attempt: job.attempts.length });
    const home = model.returnAddress(job)?.post;
    expect({
      attempt: turn.attempt,
      batch: messagesOf(turn).map(({ id }) => id),
      outcome: turn.outcome,
      returnTo: turn.returnTo,
      awaiting: turn.awaiting.toSorted(),
      fresh: turn.fresh === true,
    }).toEqual({
      attempt: job.attempts.length,
      batch: batchOf(model, job).map(({ post }) => post.id),
      outcome: job.outcome,
      returnTo: home ? { handle: home.sender, roomId: home.room, messageId: home.id } : null,
      awaiting: awaitedIn(model, job),
      fresh,
    });

    // What was put to a team, or came before a reset, may be kept from a turn.
    const isOpenToAll = ({ post }: Job) =>
      !post.deleted && !job.consent && !model.jobs.some((each) => each.post === post && each.consent);
    if (
      !job.interrupted ||
      (isOpenToAll(job.interrupted) && job.agent !== GUARDED && !model.resets.has(`${job.agent} ${turn.roomId}`))
    )
      expect(turn.interrupted?.id, "DEL-11: a turn says what was interrupted").toBe(job.interrupted?.post.id);
    const stands = (each: Job) =>
      !["held", "cancelled"].includes(model.stateOf(each)) && model.isIn(each.post.room, job.agent);
    const answers = job.kind === "answer" ? answersBeside(model, job).filter(stands).filter(isOpenToAll) : [];
    const missed = answers.map(({ post }) => post.id).filter((id) => !turn.answers?.some((each) => each.id === id));
    expect(missed, "DEL-9: a turn for an answer carries all the answers so far").toEqual([]);
  }

  const line = (...parts) => parts.join(" ");
  const expected = () =>
    model.jobs.map((job) =>
      line(
        job.id,
        job.post.room,
        job.kind,
        job.agent,
        job.chain.id,
        model.stateOf(job),
        job.attempts.length,
        job.attempts.at(-1),
        job.lead?.id,
      ),
    );
  const actual = (states) =>
    states
      .flatMap((state) => state.deliveries)
      .map(({ id, roomId, kind, agent, chainId, state, lastAttempt, batchId }) =>
        line(id, roomId, kind, agent, chainId, state, lastAttempt?.number ?? 0, lastAttempt?.outcome, batchId),
      );

  /** The server must now agree with the model on every delivery. */
  async function check() {
    model.settle();
    let states = await catchUp();
    learn(states);
    while (pushed.length > 0 || ready(model, LISTENER, listenerTerms).length > 0) {
      if (pushed.length === 0)
        await expect.poll(() => pushed, { ...SOON, message: "DEL-2: a free worker gets its turn" }).not.toEqual([]);
      states = await catchUp();
      start(pushed.shift(), listenerTerms);
    }
    audit.check();
    const [found, foreseen] = [actual(states), expected()];
    expect(found.filter((each) => !foreseen.includes(each))).toEqual(foreseen.filter((each) => !found.includes(each)));
  }

  /** LOG-2, LOG-4: the subscriber, on whose word `check` relies, must agree with a fresh read. */
  async function checkSubscriber() {
    const shown = (states) =>
      JSON.stringify(states.map(({ messages, deliveries, members }) => [messages, deliveries, members]));
    expect([outOfOrder, shown(await catchUp())]).toEqual([[], shown(await read())]);
  }

  await reconnect();
  return { model, audit, world, users, rooms, turns, start, check, checkSubscriber, reconnect, listen, catchUp };
}

export type Stage = Awaited<ReturnType<typeof openStage>>;
