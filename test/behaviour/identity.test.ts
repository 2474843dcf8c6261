import { io } from "socket.io-client";
import { expect, onTestFinished, test } from "vitest";
import { recoverAdmin } from "../../server/index.ts";
import { codeOf, User } from "../support/user.ts";
import { openRoom, startWorld } from "../support/world.ts";

const password = "correct horse";
const stranger = (world) => new User(world.url, "", "");
const codeIn = (link) => link.split("#")[1];
const accept = (world, link, fields) =>
  stranger(world).call("invitation.accept", { code: codeIn(link), password, ...fields });

function post(world, name, headers = {}, input = {}) {
  return fetch(`${world.url}/api/v1/${name}`, { method: "POST", headers, body: JSON.stringify(input) });
}

test("the set-up link makes the first admin, once, and the links of earlier starts die with it", async () => {
  const world = await startWorld({ adminToken: undefined });
  const earlier = world.server.setupUrl;
  await world.restart();
  const link = world.server.setupUrl;

  const { actor } = await accept(world, link, { handle: "Ana" });

  expect(actor).toMatchObject({ handle: "ana", kind: "person", admin: true, teams: ["default"] });
  for (const used of [link, earlier]) expect(await codeOf(accept(world, used, { handle: "bo" }))).toBe("not_found");
  await world.restart();
  expect(world.server.setupUrl).toBeUndefined();
});

test("an invitation admits one person to its teams, and a taken handle does not use it up", async () => {
  const world = await startWorld();
  await world.admin.call("team.create", { name: "Sales" });
  const { url } = await world.admin.call("invitation.create", { teams: ["sales"] });
  expect(await codeOf(accept(world, url, { handle: "admin" }))).toBe("conflict");

  const codes = await Promise.all(["ana", "bo"].map((handle) => codeOf(accept(world, url, { handle }))));

  expect(codes.sort()).toEqual(["not_found", "ok"]);
  expect((await world.admin.call("actor.list")).actors.slice(1)).toMatchObject([{ teams: ["Sales"], admin: false }]);
});

test("an invitation dies when it is withdrawn, after a week, or with its maker's rights", async () => {
  const { world, ana } = await openRoom();
  await world.admin.call("actor.update", { handle: "ana", admin: true });
  const links = await Promise.all([world.admin, ana, world.admin].map((user) => user.call("invitation.create")));
  const look = () =>
    Promise.all(links.map(({ url }) => codeOf(stranger(world).call("invitation.get", { code: codeIn(url) }))));

  await world.admin.call("invitation.revoke", { invitationId: links[0].invitation.id });
  await world.admin.call("actor.update", { handle: "ana", admin: false });
  expect(await look()).toEqual(["not_found", "not_found", "ok"]);
  await world.advance({ days: 8 });
  expect([await look(), (await world.admin.call("invitation.list")).invitations]).toEqual([
    Array(3).fill("not_found"),
    [],
  ]);
});

test("a session's cookie works from the server's own pages only, until it signs out", async () => {
  const world = await startWorld();
  await world.admin.call("password.change", { current: "", password });
  const foreign = { origin: "http://127.0.0.1:1" };
  expect((await post(world, "session.signIn", foreign, { handle: "admin", password })).status).toBe(403);
  const setCookie = (await post(world, "session.signIn", {}, { handle: "@Admin", password })).headers.get("set-cookie");
  const cookie = setCookie.split(";")[0];
  const status = async (headers) => (await post(world, "actor.whoami", { cookie, ...headers })).status;
  const connects = (origin) => {
    const socket = io(world.url, { extraHeaders: { cookie, origin }, transports: ["websocket"], forceNew: true });
    onTestFinished(() => void socket.close());
    return new Promise((resolve) =>
      socket.on("connect", () => resolve(true)).on("connect_error", () => resolve(false)),
    );
  };

  expect(setCookie).toMatch(/HttpOnly.*SameSite=Lax/);
  const sources = [{ origin: world.url }, foreign, { origin: "null" }, { "sec-fetch-site": "cross-site" }];
  expect(await Promise.all(sources.map(status))).toEqual([200, 403, 403, 403]);
  expect([await connects(world.url), await connects(foreign.origin)]).toEqual([true, false]);
  await post(world, "session.signOut", { cookie });
  expect(await status({})).toBe(401);
});

test("a session ends after 30 days, on its open socket too", async () => {
  const world = await startWorld();
  const { token } = await accept(world, (await world.admin.call("invitation.create")).url, { handle: "ana" });
  const ana = new User(world.url, "ana", token);
  const { socket } = await ana.socket();

  await world.advance({ days: 31 });

  await expect.poll(() => socket.connected).toBe(false);
  expect(await codeOf(ana.call("actor.whoami"))).toBe("unauthenticated");
});

test("guessing a password is throttled, and says nothing of who has an account", async () => {
  const world = await startWorld();
  const guess = (handle) =>
    stranger(world)
      .call("session.signIn", { handle, password })
      .catch((error) => error.toJSON());

  const [unknown, ...guesses] = await Promise.all(["nobody", ...Array(12).fill("admin")].map(guess));

  expect(guesses.filter(({ code }) => code === "unauthenticated")).toEqual(Array(10).fill(unknown));
  const throttled = { code: "rate_limited", details: { retryAfterMs: expect.any(Number) } };
  expect(guesses.filter(({ code }) => code !== "unauthenticated")).toMatchObject([throttled, throttled]);
});

test("recovery gives a locked-out admin a new password, and ends the old one's sessions", async () => {
  const world = await startWorld({ adminToken: undefined });
  const old = new User(world.url, "ana", (await accept(world, world.server.setupUrl, { handle: "ana" })).token);

  const { url } = await recoverAdmin(world.settings);
  const { token } = await accept(world, url, { password: "battery staple" });

  expect(await codeOf(old.call("actor.whoami"))).toBe("unauthenticated");
  const change = new User(world.url, "ana", token).call("password.change", { current: password, password });
  expect(await codeOf(change)).toBe("forbidden");
  await expect(recoverAdmin(world.settings, "bo")).rejects.toThrow("@ana");
});

test("an admin's new password link withdraws that person's earlier one, and nobody else's", async () => {
  const world = await startWorld();
  await Promise.all([world.person("ana"), world.person("bo")]);
  const linkFor = async (handle) => (await world.admin.call("invitation.create", { handle })).url;
  const [astray, bos, second] = [await linkFor("ana"), await linkFor("bo"), await linkFor("ana")];

  expect(await codeOf(accept(world, astray))).toBe("not_found");
  expect((await accept(world, second)).actor.handle).toBe("ana");
  expect((await accept(world, bos)).actor.handle).toBe("bo");
});

test("a password that is replaced while it is being checked changes nothing", async () => {
  const world = await startWorld();
  await world.admin.call("password.change", { current: "", password });
  const rivals = ["battery staple", "another guess"];

  const changes = rivals.map((next) => world.admin.call("password.change", { current: password, password: next }));
  const codes = await Promise.all(changes.map(codeOf));

  expect(codes.toSorted()).toEqual(["forbidden", "ok"]);
  const signIn = stranger(world).call("session.signIn", { handle: "admin", password: rivals[codes.indexOf("ok")] });
  expect(await codeOf(signIn)).toBe("ok");
});

test("changing ROOMCALL_ADMIN_TOKEN revokes the token before it", async () => {
  const world = await startWorld();
  world.settings.adminToken = "another-token-of-24-characters";

  await world.restart();

  const admins = [world.admin, new User(world.url, "admin", world.settings.adminToken)];
  expect(await Promise.all(admins.map((admin) => codeOf(admin.call("actor.whoami"))))).toEqual([
    "unauthenticated",
    "ok",
  ]);
});

test("an agent shows as offline, listening or busy, and a person as online", async () => {
  const { ana, scout } = await openRoom();
  const presence = async (handle) => (await ana.call("actor.get", { handle })).actor.presence;
  const worker = await scout.socket();
  expect([await presence("scout"), await presence("ana")]).toEqual(["offline", "offline"]);

  await worker.emit("delivery.listen");
  await ana.socket();
  expect([await presence("scout"), await presence("ana")]).toEqual(["listening", "online"]);
  const deliveryId = (await ana.say("@scout go")).deliveries[0].id;
  expect(await presence("scout")).toBe("busy");
  await scout.call("delivery.complete", { deliveryId, attempt: 1 });
  worker.socket.close();
  await expect.poll(() => presence("scout")).toBe("offline");
});

test("handles and team names are checked, and are unique in any letter case", async () => {
  const world = await startWorld();
  const create = (handle) => codeOf(world.agent(handle));

  for (const handle of ["a", "7", "a_b-c", "x".repeat(32)]) expect(await create(handle)).toBe("ok");
  for (const handle of ["", "all", "@ALL", "-a", "a_", "a b", "é", "\u212a", "a\n", "x".repeat(33)])
    expect(await create(handle)).toBe("invalid");
  expect([await create("@A"), await codeOf(world.admin.call("team.create", { name: " DEFAULT " }))]).toEqual([
    "conflict",
    "conflict",
  ]);
  expect(await codeOf(world.agent("b", { team: "nowhere" }))).toBe("not_found");
});

test("an agent's tokens say which of them a worker listens with", async () => {
  const { world, scout } = await openRoom();
  await (await scout.socket()).emit("delivery.listen", {});
  const { token } = await world.admin.call("token.create", { handle: "scout", name: "second" });
  const listening = async () =>
    (await world.admin.call("token.list", { handle: "scout" })).credentials.map((each) => each.listening);
  expect(await listening()).toEqual([true, undefined]);

  await new User(scout.url, "scout", token).poll();

  expect(await listening()).toEqual([true, true]);
});
