import type { Page } from "@playwright/test";

/** The socket between a page and its server, to read what the page sends and to make the server seem slow. */
export interface Wire {
  /** The inputs with which the page has called an operation, without their idempotency keys. */
  sent(operation: string): Record<string, unknown>[];
  /** Keeps what the server sends from the page, until the returned function is called. */
  hold(): () => void;
  /** Answers an operation as a server that has a fault would, until the returned function is called. */
  fail(operation: string): () => void;
}

const FAULT = { ok: false, error: { code: "internal", message: "Internal error." } };

/** Reloads the page, since only a new socket can be tapped. */
export async function tapWire(page: Page): Promise<Wire> {
  const calls: [string, Record<string, unknown>][] = [];
  let held: (() => void)[] | undefined;
  const failing = new Set<string>();
  await page.routeWebSocket(/socket\.io/, (browser) => {
    const server = browser.connectToServer();
    browser.onMessage((frame) => {
      const [, ackId, call] = /^42(\d*)(\[.*)$/s.exec(String(frame)) ?? [];
      if (call) calls.push(JSON.parse(call));
      if (call && failing.has(JSON.parse(call)[0])) browser.send(`43${ackId}${JSON.stringify([FAULT])}`);
      else server.send(frame);
    });
    server.onMessage((frame) => (held ? held.push(() => browser.send(frame)) : browser.send(frame)));
  });
  await page.reload();
  return {
    sent: (operation) => calls.filter(([name]) => name === operation).map(([, { key: _key, ...input }]) => input),
    fail(operation) {
      failing.add(operation);
      return () => failing.delete(operation);
    },
    hold() {
      const frames: (() => void)[] = [];
      held = frames;
      return () => {
        held = undefined;
        for (const pass of frames) pass();
      };
    },
  };
}
