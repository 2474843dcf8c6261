import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, RoomcallError } from "../../shared/errors.ts";
import { newId } from "../../shared/ids.ts";
import { SECOND_MS } from "../../shared/limits.ts";
import { type Embedder, embedderOf } from "../content/embeddings/embedder.ts";
import { finishPendingDeactivations } from "../features/accounts/deactivate.ts";
import { prepareAdmin } from "../features/accounts/first-admin.ts";
import { type HostedAgent, openWelcomeRoom } from "../features/accounts/welcome.ts";
import { openBus } from "../kernel/bus/open.ts";
import { createNode, type ServerNode } from "../kernel/node.ts";
import { addressOf, localAddressOf, type Settings, withDefaults } from "../kernel/settings.ts";
import { openStore } from "../kernel/store/open.ts";
import { tasksOf } from "../kernel/tasks.ts";
import { outagesOf } from "../turns/deliveries/outages.ts";
import { isTracing } from "../turns/tracing/ids.ts";
import { checkEpoch } from "../workspace/events/read.ts";
import { authenticate, issueCredential, revokeCredentials } from "../workspace/identity/credentials.ts";
import { storageUseOf } from "../workspace/storage/use.ts";
import { provideHooks } from "./hooks.ts";
import { Drain } from "./operating/drain.ts";
import { createLogger } from "./operating/logger.ts";
import { startPeriodicJobs } from "./periodic-jobs.ts";
import { attachBandSocket } from "./transports/band.ts";
import { endpointWorkersOf } from "./transports/endpoints/workers.ts";
import { createHttpApp } from "./transports/http.ts";
import { createMetricsApp, probeRoutes } from "./transports/probes.ts";
import { attachSockets } from "./transports/socket.ts";
import { wiresOf } from "./transports/wires.ts";

/** Longer than proxies keep an idle connection, so that no proxy sends a request on one that the server is closing. */
const KEEP_ALIVE_MS = 75 * SECOND_MS;

export interface RunningServer {
  /** Where it listens. */
  url: string;
  /** The one-time link that sets up the admin, until there is one. */
  setupUrl: string | undefined;
  /**
   * Returns a token for an agent that runs beside the server. The first call also creates the agent and its Welcome
   * room.
   */
  hostAgent(agent: HostedAgent): Promise<{ token: string; canConnect(): Promise<boolean> }>;
  /** Runs every periodic job now. Tests call it after moving the `clock`. */
  runChores(): Promise<void>;
  /** Drains: fails /readyz for `drainMs`, finishes the calls that have begun, then closes every connection. */
  close(): Promise<void>;
}

export async function startServer(given: Partial<Settings> = {}): Promise<RunningServer> {
  const node = await openNode(withDefaults(given));
  const { settings, store, bus, logger } = node;
  const drain = new Drain();
  const wantsMetrics = settings.metricsToken !== undefined || settings.metricsPort !== undefined;
  const metrics = wantsMetrics ? (await import("./operating/metrics.ts")).collectMetrics(node) : undefined;
  const stopTraces = isTracing(settings) ? (await import("./operating/traces.ts")).exportTraces(node) : undefined;
  const app = createHttpApp(node, probeRoutes(node, drain, metrics));
  const httpServer = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    wiresOf(node).serveInOrder(request, response, () => {
      drain.watch(response);
      wiresOf(node).watchRequest(request, response);
      app(request, response);
    });
  });
  wiresOf(node).watchServer(httpServer);
  const metricsServer = metrics && createServer(createMetricsApp(node, metrics));
  const io = attachSockets(node, httpServer);
  attachBandSocket(node, httpServer);
  // Once before the first sweep, and again when workers can be heard.
  outagesOf(node).noteStart();
  const jobs = startPeriodicJobs(node);
  const name = newId("hosted");
  const hosted = new Set<string>();

  let embedder: Embedder | undefined;
  let closing: Promise<void> | undefined;
  async function shutDown(): Promise<void> {
    if (httpServer.listening) await drain.announce(node);
    node.stopping = true;
    embedder?.close();
    await jobs.stop();
    await storageUseOf(node)
      .save()
      .catch(() => {});
    await tasksOf(node).stop();
    // If the store is unavailable these tokens stay valid, which is harmless because only this process knew them.
    for (const handle of hosted) {
      await node.write((tx) => revokeCredentials(tx, handle, (token) => token.name === name)).catch(() => {});
    }
    await drain.finish(node, httpServer, io);
    metricsServer?.close().closeAllConnections();
    await stopTraces?.();
    await bus.close();
  }
  const close = (): Promise<void> => (closing ??= shutDown());

  try {
    // Settings that can never work are refused now. A model that is only away keeps nothing from starting.
    embedder = embedderOf(node);
    await finishPendingDeactivations(node);
    await storageUseOf(node).sync();
    // Prepare the admin before any request can arrive. The set-up link is completed later, once the port is known.
    const setupPath = await node.write((tx) => prepareAdmin(tx, settings.adminToken));
    settings.port = await listen(httpServer, settings.host, settings.port, "--port");
    if (metricsServer && settings.metricsPort !== undefined) {
      await listen(metricsServer, settings.host, settings.metricsPort, "ROOMCALL_METRICS_PORT");
    }
    outagesOf(node).noteStart();
    node.url = addressOf(settings);
    await endpointWorkersOf(node).check();
    logger.info({ url: node.url, store: store.dialect }, "listening");
    return {
      url: localAddressOf(settings),
      setupUrl: setupPath && node.url + setupPath,
      async hostAgent(agent) {
        const token = await node.write(async (tx) => {
          await openWelcomeRoom(tx, agent);
          hosted.add(agent.handle);
          // Revoke the tokens of earlier runs, except on Postgres, where they may belong to other nodes that are
          // running.
          if (store.dialect === "sqlite")
            await revokeCredentials(tx, agent.handle, (old) => old.name.startsWith("hosted_"));
          return issueCredential(tx, { handle: agent.handle, kind: "token", name, createdBy: null }).token;
        });
        const canConnect = (): Promise<boolean> =>
          store
            .read((db) => authenticate(db, token))
            .then(
              () => true,
              () => false,
            );
        return { token, canConnect };
      },
      runChores: jobs.runAll,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

async function openNode(settings: Settings): Promise<ServerNode> {
  const logger = createLogger(settings);
  const store = await openStore(settings);
  try {
    const bus = await openBus(settings.redisUrl, await store.read(checkEpoch), logger);
    const node = createNode({ settings, store, bus, logger });
    provideHooks(node);
    return node;
  } catch (error) {
    await store.close();
    throw error;
  }
}

async function listen(server: Server, host: string, port: number, setting: string): Promise<number> {
  try {
    await once(server.listen({ port, host, backlog: 4096 }), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") {
      throw new RoomcallError(
        "conflict",
        `Port ${port} is already in use. Stop what uses it, or choose another with ${setting}.`,
      );
    }
    throw new RoomcallError(
      "unavailable",
      `Cannot listen on ${host}:${port}: ${messageOf(error)}. Check --host and ${setting}.`,
    );
  }
}
