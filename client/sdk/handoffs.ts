import { RoomcallError } from "../../shared/errors.ts";
import { bundlePath, handoffFilePath, IMPORT_PATH, SEAL, SEAL_BYTES } from "../../shared/handoff-files.ts";
import type { Input, Output } from "../../shared/operations/index.ts";
import type { TurnConnection } from "./connection.ts";
import { withFilesUploaded } from "./handoff-files.ts";
import { type Address, authorization, readReply, resolveAddress, unreachable } from "./http.ts";

type Changes = Omit<Input<"handoff.continue">, "handoffId" | "expectedRevisionId">;

/** A handoff that has been taken up: all that was read, and the ways to go on from exactly there. */
export interface ResumedHandoff extends Output<"handoff.resume"> {
  /** Adds a revision after the last one seen here. If someone else came first, that is a `conflict`. */
  continue(changes: Changes): Promise<Output<"handoff.continue">>;
  /** The content of a file of the resumed revision, for one that came with no `text`. */
  download(name: string): Promise<Response>;
}

export async function resumeHandoff(
  connection: TurnConnection,
  input: Input<"handoff.resume">,
): Promise<ResumedHandoff> {
  const resumed = await connection.call("handoff.resume", input);
  const handoffId = resumed.handoff.id;
  let expectedRevisionId = resumed.revision.id;
  return {
    ...resumed,
    async continue(changes) {
      const revision = await withFilesUploaded(connection.address, { ...changes, handoffId, expectedRevisionId });
      const continued = await connection.call("handoff.continue", revision);
      expectedRevisionId = continued.revision.id;
      return continued;
    },
    download: (name) => downloadHandoffFile(connection.address, handoffId, resumed.revision.id, name),
  };
}

export function offeredHandoffId(handoffId: string | undefined): string {
  if (handoffId === undefined) throw new RoomcallError("invalid", "This turn offers no handoff.");
  return handoffId;
}

async function request(address: Address, path: string, init: RequestInit = {}): Promise<Response> {
  const { url, token } = resolveAddress(address);
  const response = await fetch(url + path, { ...init, headers: authorization(token) }).catch((error: Error) => {
    throw unreachable(url, error.cause ?? error);
  });
  return response.ok ? response : readReply(url, response);
}

export function downloadHandoffFile(
  address: Address,
  handoffId: string,
  revisionId: string,
  name: string,
): Promise<Response> {
  return request(address, handoffFilePath(handoffId, revisionId, name));
}

/** A handoff as a signed zip. */
export async function exportHandoff(address: Address, handoffId: string): Promise<Uint8Array> {
  const response = await request(address, bundlePath(handoffId));
  const cutOff = (cause?: unknown): never => {
    throw new RoomcallError("unavailable", "The export was cut off. Try again.", undefined, { cause });
  };
  const bundle = new Uint8Array(await response.arrayBuffer().catch(cutOff));
  // A proxy that speaks HTTP/1.0 to the server, as nginx does by default, passes a cut answer on as a whole one.
  return SEAL.test(String.fromCharCode(...bundle.subarray(-SEAL_BYTES))) ? bundle : cutOff();
}

/** Takes in a bundle, or a bare record as JSON. With `signer`, only a bundle that this fingerprint's key signed. */
export async function importHandoff(
  address: Address,
  content: Blob | Uint8Array | string,
  options: { signer?: string | undefined; key?: string | undefined } = {},
): Promise<Output<"handoff.create">> {
  const query = new URLSearchParams(
    Object.entries(options).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
  const body = content as Blob | Uint8Array<ArrayBuffer> | string;
  return readReply(
    resolveAddress(address).url,
    await request(address, `${IMPORT_PATH}?${query}`, { method: "POST", body }),
  );
}
