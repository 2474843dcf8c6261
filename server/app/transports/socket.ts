import type { Server as HttpServer } from "node:http";
import { Server, type Socket } from "socket.io";
import { type Reply, RoomcallError } from "../../../shared/errors.ts";
import { SECOND_MS } from "../../../shared/limits.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { refuseForNow } from "../../kernel/rate-limit.ts";
import { connectionsOf } from "../../workspace/identity/connections.ts";
import type { Identity } from "../../workspace/identity/credentials.ts";
import { feedsOf } from "../../workspace/subscriptions/feeds.ts";
import { findOperation, perform, toRefusal } from "../calls/perform.ts";
import { clientAddress } from "./address.ts";
import { identifyRefusingTurnTokens } from "./credential.ts";
import { gateSockets, noteRateLimited, openGate } from "./socket-gate.ts";
import { jsonParser } from "./socket-parser.ts";
import { SocketPeer } from "./socket-peer.ts";
import { PING_OPTIONS, pingInRounds } from "./socket-pings.ts";
import { SIGN_IN_MS, wiresOf } from "./wires.ts";

/** Well over the limit on a call: a larger packet closes the connection, where a smaller one gets `too_large`. */
const MAX_PACKET_BYTES = 16 * 1024 * 1024;
const MAX_ACTOR_CONNECTIONS = 2000;

/** Every operation as a Socket.IO event with an acknowledgement. */
export function attachSockets(node: ServerNode, httpServer: HttpServer): Server {
  const io = new Server(httpServer, {
    serveClient: false,
    parser: jsonParser,
    maxHttpBufferSize: MAX_PACKET_BYTES,
    connectTimeout: SIGN_IN_MS,
    ...PING_OPTIONS,
  });
  pingInRounds(io);
  gateSockets(io, wiresOf(node));
  feedsOf(node).broadcast = (roomId, { name, payload }) => void io.to(roomId).emit(name, payload);

  io.use((socket, next) => {
    admit(node, socket).then(
      (identity) => {
        socket.data.identity = identity;
        next();
      },
      (cause: unknown) => {
        const { error } = toRefusal(node, cause);
        next(Object.assign(new Error(`${error.code}: ${error.message}`), { data: error }));
      },
    );
  });
  io.on("connection", (socket) => welcome(node, socket));
  return io;
}

async function admit(node: ServerNode, { handshake }: Socket): Promise<Identity> {
  const identity = await identifyRefusingTurnTokens(node, handshake.headers, handshake.auth.token);
  // Another tab can put someone else's session in the cookie, and this page would then send its messages as them.
  const { handle = identity.actor.handle } = handshake.auth;
  if (handle !== identity.actor.handle) throw new RoomcallError("unauthenticated", "Someone else has signed in here.");
  if (node.settings.rateLimit === "off" || connectionsOf(node).countOf(identity.actor.handle) < MAX_ACTOR_CONNECTIONS)
    return identity;
  return refuseForNow(`The limit is ${MAX_ACTOR_CONNECTIONS} open connections for each actor.`, SECOND_MS);
}

function welcome(node: ServerNode, socket: Socket): void {
  const peer = new SocketPeer(
    socket,
    socket.data.identity,
    clientAddress(node.settings, socket.request),
    wiresOf(node).unsent,
  );
  openGate(socket, peer.handle);
  forgetHandshake(socket);
  peer.onClose(connectionsOf(node).add(peer));
  if (peer.identity.actor.kind === "person") peer.onClose(node.bus.markPresent(peer.handle));
  // A client may emit any name, and an "error" event with no listener would end the process.
  socket.on("error", () => {});
  socket.onAny((name: unknown, ...args: unknown[]) =>
    node.inBackground("answering a call", answer(node, socket, peer, name, args)),
  );
}

/** Socket.IO would keep the opening request's headers, a kilobyte or more, for as long as the socket is open. */
function forgetHandshake({ request, handshake }: Socket): void {
  request.rawHeaders = [];
  // A client may join again over the same connection, and must not lose its address by that.
  request.headers = { "x-forwarded-for": request.headers["x-forwarded-for"] };
  handshake.headers = {};
}

async function answer(
  node: ServerNode,
  socket: Socket,
  peer: SocketPeer,
  name: unknown,
  args: unknown[],
): Promise<void> {
  const ack = args.pop();
  if (typeof ack !== "function") {
    const error = new RoomcallError(
      "invalid",
      "The call was ignored: it has no ack callback. Use emit(operation, input, ack).",
    );
    peer.push({ name: "refused", payload: { operation: String(name).slice(0, 80), error: error.toJSON() } });
    return;
  }
  let reply: Reply;
  let operation: ReturnType<typeof findOperation> | undefined;
  peer.openCalls++;
  try {
    operation = findOperation(name, "socket");
    if (args[0] instanceof RoomcallError) throw args[0];
    if (peer.refreshing) await peer.refreshing;
    if (peer.closed) return;
    reply = { ok: true, data: await perform(node, peer, operation, args[0]) };
  } catch (error) {
    reply = toRefusal(node, error, operation);
    if (reply.error.code === "rate_limited") noteRateLimited(socket);
  } finally {
    peer.openCalls--;
  }
  ack(reply);
}
