import dns from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import { messageOf, refuseField } from "../../../shared/errors.ts";
import { mayCall } from "./guard.ts";

/** Why a call got no usable answer. Its message never has the path or query, which often hold a secret. */
export class OutboundError extends Error {
  override readonly name = "OutboundError";
  readonly reason: "not_allowed" | "unreachable" | "timeout" | "too_large";

  constructor(reason: OutboundError["reason"], message: string) {
    super(message);
    this.reason = reason;
  }
}

function notAllowed(host: string): OutboundError {
  return new OutboundError(
    "not_allowed",
    `${host} is not a public address. The server's operator can allow it with ROOMCALL_OUTBOUND_ALLOW.`,
  );
}

/** Refuses what can be refused without the network. A host's name is checked each time it is resolved. */
export function parseTarget(text: string, allowed: readonly string[], base?: URL): URL {
  const url = URL.parse(text, base?.href);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new OutboundError("not_allowed", "The address must start with https:// or http://.");
  }
  const host = url.hostname.replace(/^\[|\]$/g, "");
  if (isIP(host) > 0 && !mayCall(host, allowed)) throw notAllowed(host);
  return url;
}

/** The socket connects to what this returns, so a name cannot change its address between the check and the call. */
export function guardedLookup(allowed: readonly string[]): LookupFunction {
  return (host, options, done) => {
    dns.lookup(host, { ...options, all: true }, (error, found) => {
      if (error) return done(error, []);
      const permitted = found.filter(({ address }) => mayCall(address, allowed));
      const [first] = permitted;
      if (!first) done(notAllowed(host), []);
      else if (options.all) done(null, permitted);
      else done(null, first.address, first.family);
    });
  };
}

/** `parseTarget` for an operation's input, so that its caller hears at once of an address that could never be called. */
export function checkUrl(text: string, allowed: readonly string[], field = "url"): URL {
  try {
    return parseTarget(text, allowed);
  } catch (error) {
    throw refuseField("invalid", field, messageOf(error));
  }
}
