import { randomUUID } from "node:crypto";
import { ListTasksRequest, SendMessageRequest, type Task, TaskState } from "@a2a-js/sdk";
import { ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory } from "@a2a-js/sdk/client";
import { TaskNotCancelableError, TaskNotFoundError, UnsupportedOperationError } from "@a2a-js/sdk/errors";
import { expect, test } from "vitest";
import { answering } from "../support/members.ts";
import type { User } from "../support/user.ts";
import { openRoom } from "../support/world.ts";

const {
  TASK_STATE_SUBMITTED,
  TASK_STATE_WORKING,
  TASK_STATE_COMPLETED,
  TASK_STATE_INPUT_REQUIRED,
  TASK_STATE_CANCELED,
  TASK_STATE_FAILED,
} = TaskState;

/** The official client, which reads the card with no token, and then calls with one. */
async function a2aClient(user: User, handle = "scout") {
  const fetchImpl: typeof fetch = (url, init) =>
    fetch(url, { ...init, headers: { ...init?.headers, authorization: `Bearer ${user.token}` } });
  const factory = new ClientFactory({ transports: [new JsonRpcTransportFactory({ fetchImpl })] });
  const client = await factory.createFromUrl(`${user.url}/a2a/${handle}/`);
  const request = (text: string, fields = {}, configuration = {}) =>
    SendMessageRequest.fromJSON({
      message: { messageId: randomUUID(), role: "ROLE_USER", parts: [{ text }], ...fields },
      configuration,
    });
  return {
    client,
    request,
    send: (text: string, fields = {}) => client.sendMessage(request(text, fields)) as Promise<Task>,
    start: (text: string, fields = {}) =>
      client.sendMessage(request(text, fields, { returnImmediately: true })) as Promise<Task>,
    get: (id: string) => client.getTask({ tenant: "", id }).then(gist),
    cancel: (id: string) => client.cancelTask({ tenant: "", id, metadata: undefined }).then(gist),
  };
}

function gist({ status, artifacts }: Task) {
  const texts = artifacts.map(({ parts }) => parts[0]?.content?.value);
  return { state: status?.state, remark: status?.message?.parts[0]?.content?.value, texts };
}

test("ACC-2: a card tells of its agent only to someone signed in, and a task only to whoever gave it", async () => {
  const { world, ana, roomId } = await openRoom();
  await ana.call("actor.update", { handle: "scout", description: "Finds things" });
  const bob = await world.person("bob");
  await ana.call("room.addMember", { roomId, handle: "bob" });
  const anonymous = async (handle: string) =>
    JSON.stringify(await new DefaultAgentCardResolver().resolve(`${world.url}/a2a/${handle}/`)).replaceAll(handle, "");
  const { client, start } = await a2aClient(ana);
  const { id } = await start("Look", { contextId: roomId });

  expect(await anonymous("scout")).toBe(await anonymous("nobody-here"));
  expect((await client.getAgentCard()).description).toBe("Finds things");
  await expect((await a2aClient(bob)).get(id)).rejects.toThrow(TaskNotFoundError);
  expect((await fetch(`${world.url}/a2a/scout/`, { method: "POST", body: "{}" })).status).toBe(401);
});

test("LOG-3: a task waits for its agent, outlives a restart, and is made once for one message id", async () => {
  const { world, ana, scout } = await openRoom();
  const { start, get } = await a2aClient(ana);
  const { id, status } = await start("Is it green?", { messageId: "m1" });
  await world.restart();

  expect(status?.state).toBe(TASK_STATE_SUBMITTED);
  expect((await start("Is it green?", { messageId: "m1" })).id).toBe(id);
  const turn = await scout.nextTurn();
  expect([turn.deliveryId, (await get(id)).state]).toEqual([id, TASK_STATE_WORKING]);
  await turn.reply("Green");
  expect(await get(id)).toEqual({ state: TASK_STATE_COMPLETED, texts: ["Green"] });
  expect(await scout.poll()).toBeNull();
});

test("DEL-6: a streamed task is over only when the answer has come back through a delegation and a transfer", async () => {
  const { ana, scout, coder, closer, roomId } = await openRoom(["scout", "coder", "closer"]);
  await answering(scout, async (turn) =>
    turn.kind === "request" ? "@coder build it" : void (await turn.transfer("closer")),
  );
  await answering(coder, () => "Built");
  await answering(closer, () => "Shipped");
  const { client, request } = await a2aClient(ana);

  const events = [];
  for await (const { payload } of client.sendMessageStream(request("Ship it", { contextId: roomId })))
    events.push(payload);

  expect(events[0]).toMatchObject({ $case: "task", value: { contextId: roomId } });
  expect(events.filter((event) => event?.$case === "artifactUpdate")).toMatchObject([
    { value: { artifact: { parts: [{ content: { value: "Shipped" } }] } } },
  ]);
  expect(events.at(-1)).toMatchObject({ $case: "statusUpdate", value: { status: { state: TASK_STATE_COMPLETED } } });
});

test("a question and a card both need input, which the next message gives", async () => {
  const { ana, scout } = await openRoom();
  await answering(scout, async (turn) => {
    if (turn.kind === "request") return { text: "Which branch?", question: true };
    return `${turn.message.text}: ${await turn.approval("Deploy?")}`;
  });
  const { send, client } = await a2aClient(ana);

  const task = await send("Deploy");
  expect(gist(task)).toEqual({ state: TASK_STATE_INPUT_REQUIRED, remark: "Which branch?", texts: [] });
  expect((await send("Another")).contextId).not.toBe(task.contextId);
  expect(gist(await send("main", { taskId: task.id })).remark).toBe("Deploy?\n\nAnswer with one of: Approve, Deny");
  await expect(send("perhaps", { taskId: task.id })).rejects.toThrow(/must be one of/);
  expect(gist(await send("approve", { taskId: task.id }))).toEqual({
    state: TASK_STATE_COMPLETED,
    texts: ["main: true"],
  });
  await expect(send("more", { taskId: task.id })).rejects.toThrow(UnsupportedOperationError);
  expect((await client.getTask({ tenant: "", id: task.id, historyLength: 2 })).history).toHaveLength(2);
});

test("a history that is too long for one result keeps every message, and cuts the oldest texts", async () => {
  const { ana, scout } = await openRoom();
  const { start, client } = await a2aClient(ana);
  const long = (mark: string) => `${mark} ${"x".repeat(250_000)} ${mark}`;
  const { id } = await start(long("first"));
  for (let round = 0; round < 5; round++) {
    await (await scout.nextTurn()).reply(long(`question${round}`), { question: true });
    await start(long(`answer${round}`), { taskId: id });
  }

  const { history } = await client.getTask({ tenant: "", id });
  const texts = history.map(({ parts }) => String(parts[0]?.content?.value));
  expect(texts.map((text) => text.length > 250_000)).toEqual([...Array(3).fill(false), ...Array(8).fill(true)]);
  expect(texts[0]).toMatch(/^first x+\n\[… \d+ bytes cut from the middle …\]\nx+ first$/);
});

test("a task fails with its error, and cancelling it stops whoever was asked for it", async () => {
  const { ana, scout, coder, roomId } = await openRoom(["scout", "coder"]);
  const { start, get, cancel } = await a2aClient(ana);
  const [failing, queued, delegated] = [
    await start("One"),
    await start("Two"),
    await start("Three", { contextId: roomId }),
  ];
  expect((await cancel(queued.id)).state).toBe(TASK_STATE_CANCELED);
  for (const turn of [await scout.nextTurn(), await scout.nextTurn()]) {
    await (turn.deliveryId === failing.id ? turn.fail("No disk", { retry: false }) : turn.reply("@coder do it"));
  }

  expect(await get(failing.id)).toEqual({ state: TASK_STATE_FAILED, remark: "No disk", texts: [] });
  await expect(cancel(failing.id)).rejects.toThrow(TaskNotCancelableError);
  expect(await get(delegated.id)).toEqual({ state: TASK_STATE_WORKING, remark: "Waiting for @coder.", texts: [] });
  expect((await cancel(delegated.id)).state).toBe(TASK_STATE_CANCELED);
  expect(await coder.poll()).toBeNull();
});

test("a task that was transferred to a person ends with their handoff", async () => {
  const { world, ana, scout, roomId } = await openRoom();
  const bob = await world.person("bob");
  await ana.call("room.addMember", { roomId, handle: "bob" });
  const { start, get } = await a2aClient(ana);
  const { id } = await start("Sign it", { contextId: roomId });
  const passing = scout.call("delivery.transfer", { ...(await scout.nextTurn()).name, to: "bob" });
  await expect.poll(async () => (await bob.call("handoff.list")).handoffs).toHaveLength(1);
  const handoffId = (await bob.call("handoff.list")).handoffs[0]?.id ?? "";
  await bob.call("handoff.accept", { handoffId });
  await passing;

  expect(await get(id)).toEqual({ state: TASK_STATE_WORKING, remark: "Handed to @bob.", texts: [] });
  await bob.call("handoff.complete", { handoffId, reply: "Signed" });
  expect(await get(id)).toEqual({ state: TASK_STATE_COMPLETED, texts: ["Signed"] });
});

test("a client's own context is a room of its own, which takes files and data, and lists its tasks", async () => {
  const { ana, scout } = await openRoom();
  await answering(scout, async (turn) => {
    const [file] = turn.message.files ?? [];
    if (file) await turn.attach({ name: "copy.txt", content: await (await turn.download(file.id)).text() });
    return `${turn.roomId} ${turn.message.text}`;
  });
  const { send, client } = await a2aClient(ana);
  const parts = [{ data: { n: 1 } }, { raw: btoa("hello"), filename: "a.txt" }];
  const tasks = [
    await send("", { contextId: "c1", parts }),
    await send("Two", { contextId: "c1" }),
    await send("Three"),
  ];
  const list = (fields: object) => client.listTasks(ListTasksRequest.fromJSON(fields));

  const rooms = tasks.map((task) => gist(task).texts[0].split(" ")[0]);
  expect([rooms[0] === rooms[1], rooms[0] === rooms[2], tasks[0]?.contextId]).toEqual([true, false, "c1"]);
  expect(gist(tasks[0] as Task).texts[0]).toContain('"n": 1');
  const copy = await fetch(tasks[0]?.artifacts[0]?.parts[1]?.content?.value, {
    headers: { authorization: `Bearer ${ana.token}` },
  });
  expect(await copy.text()).toBe("hello");
  const first = await list({ contextId: "c1", pageSize: 1 });
  const second = await list({ contextId: "c1", pageSize: 1, pageToken: first.nextPageToken });
  expect([...first.tasks, ...second.tasks].map(({ id }) => id)).toEqual([tasks[1]?.id, tasks[0]?.id]);
  expect([first.totalSize, second.nextPageToken, (await list({ status: "TASK_STATE_FAILED" })).totalSize]).toEqual([
    2,
    "",
    0,
  ]);
});

test("ACC-3: bad input and another team's agent are refused with the cause", async () => {
  const { world, ana } = await openRoom();
  await world.admin.call("team.create", { name: "other" });
  const { send } = await a2aClient(ana);

  await expect(send(" ")).rejects.toThrow(/must hold some text/);
  await expect(send("x".repeat(300_000))).rejects.toThrow(/256 KiB/);
  expect((await ana.call("room.list")).rooms).toHaveLength(1);
  await expect(send("Hi", { taskId: "nothing" })).rejects.toThrow(TaskNotFoundError);
  await expect((await a2aClient(ana, "admin")).send("Hi")).rejects.toThrow(/not an agent/);
  await expect((await a2aClient(await world.person("bob", { team: "other" }))).send("Hi")).rejects.toThrow(/Ask @/);
});

test("a client of protocol 0.3 reads its card and gets its answer", async () => {
  const { world, ana, scout } = await openRoom();
  await answering(scout, () => "Green");
  const card = (await (await fetch(`${world.url}/a2a/scout/.well-known/agent-card.json`)).json()) as { url: string };
  const message = { kind: "message", messageId: "m1", role: "user", parts: [{ kind: "text", text: "Well?" }] };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "message/send", params: { message } });
  const response = await fetch(card.url, { method: "POST", headers: { authorization: `Bearer ${ana.token}` }, body });

  expect(await response.json()).toMatchObject({
    result: { kind: "task", status: { state: "completed" }, artifacts: [{ parts: [{ text: "Green" }] }] },
  });
});

test("MEN-6, DEL-9: a task's artifact is the reply given with nothing still awaited, and a stopped task has none", async () => {
  const { ana, scout, coder, roomId } = await openRoom(["scout", "coder"]);
  const { start, get } = await a2aClient(ana);
  const delegate = async () => {
    const { id } = await start("Ship it", { contextId: roomId });
    await (await scout.nextTurn()).reply("@ana on it.\n@coder build it");
    expect(await get(id)).toMatchObject({ state: TASK_STATE_WORKING, texts: [] });
    return id;
  };

  const done = await delegate();
  await (await coder.nextTurn()).reply("Built");
  await (await scout.nextTurn()).reply("Thanks @coder! It is shipped.");
  const stopped = await delegate();
  await ana.call("agent.stop", { roomId, handle: "scout" });

  expect(await get(done)).toMatchObject({ state: TASK_STATE_COMPLETED, texts: ["Thanks @coder! It is shipped."] });
  expect(await get(stopped)).toMatchObject({ state: TASK_STATE_CANCELED, texts: [] });
});

test("LOG-3: an answer that is sent again gives the task as it stands, and answers no later question", async () => {
  const { ana, scout } = await openRoom();
  await answering(scout, async (turn) => {
    if (turn.kind === "request") return { text: "Which branch?", question: true };
    return `${await turn.approval("Build?")} ${await turn.approval("Deploy?")}`;
  });
  const { send } = await a2aClient(ana);
  const { id: taskId } = await send("Deploy");
  const twice = async (text: string, messageId: string) => {
    const first = gist(await send(text, { taskId, messageId }));
    expect(gist(await send(text, { taskId, messageId }))).toEqual(first);
    return first;
  };

  expect((await twice("main", "a1")).remark).toMatch(/^Build/);
  expect((await twice("Approve", "a2")).remark).toMatch(/^Deploy/);
  expect((await twice("Deny", "a3")).texts).toEqual(["true false"]);
});

test("a list of tasks has their artifacts only if it is asked to", async () => {
  const { ana, scout } = await openRoom();
  await answering(scout, () => "Green");
  const { send, client } = await a2aClient(ana);
  await send("Well?");
  const list = async (fields: object) => (await client.listTasks(ListTasksRequest.fromJSON(fields))).tasks.map(gist);

  expect(await list({})).toMatchObject([{ texts: [] }]);
  expect(await list({ includeArtifacts: true })).toMatchObject([{ texts: ["Green"] }]);
});

test.each(["1.0", "0.3"])(
  "in protocol %s, broken JSON and a push configuration get their own codes, and make no task",
  async (version) => {
    const { world, ana, scout } = await openRoom();
    const headers = { authorization: `Bearer ${ana.token}`, "A2A-Version": version };
    const post = async (body: string) =>
      (await fetch(`${world.url}/a2a/scout/`, { method: "POST", headers, body })).json();
    const push = { url: `${world.url}/hook` };
    const [methods, message, configuration] =
      version === "1.0"
        ? [
            ["SendMessage", "SendStreamingMessage"],
            { role: "ROLE_USER", parts: [{ text: "Hi" }] },
            { taskPushNotificationConfig: push },
          ]
        : [
            ["message/send", "message/stream"],
            { kind: "message", role: "user", parts: [{ kind: "text", text: "Hi" }] },
            { pushNotificationConfig: push },
          ];

    expect(await post('{"jsonrpc": "2.0",')).toMatchObject({ jsonrpc: "2.0", id: null, error: { code: -32700 } });
    for (const body of ["null", "[]", '"text"', "{}"])
      expect(await post(body)).toMatchObject({ id: null, error: { code: -32600 } });
    for (const method of methods) {
      const params = { message: { ...message, messageId: "m1" }, configuration };
      expect(await post(JSON.stringify({ jsonrpc: "2.0", id: 7, method, params }))).toMatchObject({
        id: 7,
        error: { code: -32003 },
      });
    }
    expect(await scout.poll()).toBeNull();
  },
);
