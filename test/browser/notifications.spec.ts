import { createECDH, randomBytes } from "node:crypto";
import { codeIn, linkIn, listenForMail } from "../support/mail.ts";
import { PHONE } from "./chromium.ts";
import { test as base, button, createRoom, expect, expectAccessible } from "./fixtures.ts";
import { Site } from "./site.ts";

const test = base.extend<{ mailbox: Awaited<ReturnType<typeof listenForMail>> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async mailbox({}, use) {
    const mailbox = await listenForMail();
    await use(mailbox);
    mailbox.close();
  },
  async site({ mailbox: { settings } }, use) {
    const site = await Site.start({
      ROOMCALL_SMTP_URL: settings.smtpUrl,
      ROOMCALL_MAIL_FROM: settings.mailFrom,
      ROOMCALL_OUTBOUND_ALLOW: "127.0.0.1",
    });
    await use(site);
    await site.stop();
  },
});

test("a person confirms a mail address, mutes a room, and later resets their password by mail", async ({
  site,
  visit,
  mailbox,
}) => {
  const ana = await site.addPerson("ana");
  const page = await visit(ana, `${(await createRoom([ana])).path}?panel=settings`);
  await button(page, "Mute the room").click();
  await expect(button(page, "Unmute the room")).toBeVisible();

  await page.goto("/account");
  await button(page, "Add a mail address").click();
  await page.getByLabel("Mail address").fill("ana@example.com");
  await expectAccessible(page);
  await button(page, "Send a code").click();
  await expect.poll(() => mailbox.mails).toHaveLength(1);
  await page.getByLabel("Code from the mail").fill(codeIn(mailbox.mails[0]));
  await expectAccessible(page);
  await button(page, "Confirm").click();
  await expect(page.getByText("On, after 2 minutes · Can reset your password")).toBeVisible();
  await expect(page.getByText("Launch is muted")).toBeVisible();
  await button(page, "Options for ana@example.com").click();
  await page.getByRole("menuitem", { name: "Change the delay" }).click();
  await page.getByLabel("Minutes").fill("5");
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page.getByText("On, after 5 minutes")).toBeVisible();

  await button(page, "Sign out").click();
  await button(page, "Forgot your password?").click();
  await page.getByLabel("Whose password").fill("ana");
  await button(page, "Mail me a link").click();
  await expect.poll(() => mailbox.mails).toHaveLength(2);
  await page.goto(linkIn(mailbox.mails[1]));
  await expect(page.getByRole("heading", { name: "Choose a password" })).toBeVisible();
});

test("an admin mails a password link, or makes one to send by hand, and replaces the push key", async ({
  site,
  visit,
  mailbox,
}) => {
  await site.addPerson("bo");
  const root = await site.addPerson("root", { admin: true });
  const page = await visit(root, "/manage?tab=people");
  async function askForLink() {
    await button(page, "Options for @bo").click();
    await page.getByRole("menuitem", { name: "Password link" }).click();
  }
  await askForLink();
  await button(page, "Make a link").click();
  await expect(page.getByRole("dialog").locator("pre")).toContainText(site.url);
  await page.reload();
  await askForLink();
  await page.getByLabel("Mail address").fill("bo@example.com");
  await expectAccessible(page);
  await button(page, "Mail the link").click();
  await expect.poll(() => mailbox.mails).toMatchObject([{ recipients: ["bo@example.com"] }]);

  const key = await root.call("notification.pushKey", {});
  await page.goto("/account");
  await button(page, "Replace the push key").click();
  await button(page, "Replace it").click();
  await expect.poll(() => root.call("notification.pushKey", {})).not.toEqual(key);
  await page.goto(linkIn(mailbox.mails[0]));
  await expect(page.getByRole("heading", { name: "Choose a password" })).toBeVisible();
});

test("the web room can be installed, subscribes to push, and its service worker shows what is pushed", async ({
  site,
  visit,
}) => {
  const ana = await site.addPerson("ana");
  const page = await visit(ana, "/account", { ...PHONE, permissions: ["notifications"] });
  // Subscribing for real would call the browser's maker.
  const keys = {
    p256dh: createECDH("prime256v1").generateKeys("base64url"),
    auth: randomBytes(16).toString("base64url"),
  };
  await page.evaluate(
    (subscription) =>
      Object.assign(PushManager.prototype, {
        subscribe: async () => ({ ...subscription, toJSON: () => subscription }),
      }) && undefined,
    { endpoint: `${site.url}/api/nothing`, keys },
  );
  const devtools = await page.context().newCDPSession(page);
  const registered = new Promise<string>((resolve) =>
    devtools.on(
      "ServiceWorker.workerRegistrationUpdated",
      ({ registrations: [first] }) => first && resolve(first.registrationId),
    ),
  );
  await devtools.send("ServiceWorker.enable");
  await button(page, "Push to this device").click();
  await expect(page.getByRole("list", { name: "Notification channels" })).toContainText("On, after 2 minutes");

  const data = JSON.stringify({ title: "@scout needs approval", body: "Restart?", url: site.url, tag: "one" });
  await devtools.send("ServiceWorker.deliverPushMessage", { origin: site.url, registrationId: await registered, data });
  const shown = () =>
    page.evaluate(async () =>
      (await (await navigator.serviceWorker.ready).getNotifications()).map(({ title }) => title),
    );
  await expect.poll(shown).toEqual(["@scout needs approval"]);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
});

test("a link opens the item of a used-up budget, which is raised from there", async ({ site, visit }) => {
  const [ana, scout] = [await site.addPerson("ana"), await site.addAgent("scout")];
  await scout.onTurn(() => ({ text: "Done", usage: { costUsd: 1.5 } }), { handleSignals: false });
  const { roomId } = await createRoom([ana, scout]);
  const page = await visit(ana, "/manage/agents/scout");
  await page.getByLabel("Budget a day").fill("1.25");
  await button(page, "Save settings").click();
  await expect(page.getByText("Settings saved")).toBeVisible();
  for (const text of ["@scout one", "@scout two"]) await ana.call("message.post", { roomId, text });
  const held = async () => (await ana.call("inbox.list", {})).items.find(({ type }) => type === "held_agent");
  await expect.poll(held).toBeDefined();

  await page.goto(`/needs-you?item=${encodeURIComponent((await held())?.id ?? "")}`);
  await expect(page.locator(".inbox > [aria-current]")).toContainText("@scout has reached its daily budget of $1.25");
  await expectAccessible(page);
  await button(page, "Raise it to $2.50 a day").click();
  await expect.poll(held).toBeUndefined();
  await page.reload();
  await expect(page.getByText("has been dealt with")).toBeVisible();
});
