import { io, type Socket } from "socket.io-client";
import { freePort, makeFolder, type Service, startDaemon } from "../../test/support/daemon.ts";
import { requireProgram } from "../../test/support/programs.ts";
import { startRedis } from "../../test/support/redis.ts";
import type { ToClient, ToServer } from "../baselines/protocol.ts";
import { compiled } from "../compile.ts";
import type { Deployment, System } from "./system.ts";

export const relay: System = { name: "relay", start: () => startBaseline("relay") };

export const bareSqlite: System = { name: "bare-sqlite", start: () => startBaseline("sqlite") };

function bullmqWith(name: string, flags: string[]): System {
  return {
    name,
    needs: ["redis"],
    start: async () => startBaseline("bullmq", await startRedis({ durable: true }), flags),
  };
}

export const bullmq = bullmqWith("bullmq", []);
export const bullmqOneWorker = bullmqWith("bullmq-one-worker", ["--one-worker"]);

export const jetstream: System = {
  name: "jetstream",
  needs: ["nats"],
  start: async () => startBaseline("jetstream", await startNats()),
};

async function startNats(): Promise<Service> {
  const port = await freePort();
  const daemon = await startDaemon({
    command: requireProgram("nats"),
    args: ["--addr", "127.0.0.1", "--port", String(port), "--jetstream", "--store_dir", "."],
    folder: makeFolder("nats"),
    ready: /Server is ready/,
  });
  return Object.assign(daemon, { url: `nats://127.0.0.1:${port}` });
}

/** Starts a server from bench/baselines in front of its store, and stops the store with it. */
export async function startBaseline(name: string, store?: Service, flags: string[] = []): Promise<Deployment> {
  const port = await freePort();
  const server = await startDaemon({
    command: process.execPath,
    args: [compiled(`baselines/${name}`), ...flags],
    env: { ...process.env, PORT: String(port), STORE_URL: store?.url },
    folder: makeFolder(name),
    ready: /listening/,
  });
  const daemons = store ? [server, store] : [server];
  const sockets: Socket[] = [];
  let rooms = 0;

  function dial(handle: string): Promise<Socket<ToClient, ToServer>> {
    const options = { auth: { handle }, transports: ["websocket"], forceNew: true, reconnection: false };
    const socket = io(`http://127.0.0.1:${port}`, options);
    sockets.push(socket);
    return new Promise((resolve, reject) =>
      socket.once("connect", () => resolve(socket)).once("connect_error", reject),
    );
  }

  return {
    pids: () => daemons.map((daemon) => daemon.pid),
    createRoom: async () => `room-${++rooms}`,
    async connectPerson(handle, roomId, onMessage) {
      const socket = await dial(handle);
      await socket.on("message", onMessage).emitWithAck("subscribe", roomId);
      return { post: (text) => socket.emitWithAck("post", roomId, text) };
    },
    async connectAgent(handle, reply) {
      (await dial(handle)).on("turn", ({ text }, ack) => ack(reply(text)));
    },
    async stop() {
      for (const socket of sockets) socket.close();
      for (const daemon of daemons) await daemon.stop();
    },
  };
}
