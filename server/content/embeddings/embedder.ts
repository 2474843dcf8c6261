import { hash } from "node:crypto";
import { setMaxListeners } from "node:events";
import { join } from "node:path";
import type { ModelState } from "../../../shared/entities/recall.ts";
import { messageOf, RoomcallError } from "../../../shared/errors.ts";
import { SECOND_MS } from "../../../shared/limits.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { defineSlot } from "../../kernel/slots.ts";
import { dot, toUnit } from "./encoding.ts";
import { openEndpoint } from "./endpoint.ts";
import { openLocal } from "./local.ts";
import { type Model, TextRefused, toEmbeddable } from "./model.ts";

/** What a question means, ready to be compared with the vectors of one model. */
export interface Meaning {
  modelId: string;
  vector: Float32Array;
  /** The cosine that this model gives to unrelated texts: near 0 for some models, and 0.7 for others. */
  baseline: number;
}

const QUESTION_WAIT_MS = SECOND_MS;
const MAX_RETRY_MS = 30 * SECOND_MS;
const MIN_CUT_CHARS = 32;
const UNRELATED = [
  "The river froze early that winter.",
  "Quarterly revenue exceeded the forecast.",
  "How do I tune a violin?",
  "Mitochondria produce most of a cell's energy.",
];
/** A model that takes those for one text tells nothing of its baseline. */
const MAX_BASELINE = 0.9;

/** The node's model, and whether it is worth waiting for. Never await it inside a read or a write. */
export class Embedder {
  /** Vectors can be compared only if they have the same id here. An endpoint may ignore the model's name. */
  readonly modelId: string;
  readonly batchSize: number;
  state: ModelState = "starting";
  problem: string | null = null;
  /** What a stored vector takes. It is a guess until the model has answered. */
  vectorBytes = 1024;
  readonly #node: ServerNode;
  readonly #model: Model;
  readonly #closing = new AbortController();
  #baseline = 0;
  #failures = 0;
  #retryAt = 0;

  constructor(node: ServerNode, name: string) {
    const { embeddingsUrl: url, embeddingsKey, dataDir } = node.settings;
    this.#node = node;
    this.#model = url ? openEndpoint(name, url, embeddingsKey) : openLocal(name, join(dataDir, "models"));
    this.batchSize = this.#model.batchSize;
    this.modelId = hash("sha256", JSON.stringify([name, url?.replace(/\/+$/, "")]), "base64url").slice(0, 12);
    setMaxListeners(0, this.#closing.signal);
  }

  /** Gives up after `waitMs`. After that nobody waits for the model until `check` has found it quick again. */
  async embedQuestion(text: string, waitMs = QUESTION_WAIT_MS): Promise<Meaning | undefined> {
    if (this.state !== "ready") return undefined;
    try {
      const [vector = []] = await this.#embed([toEmbeddable(text)], Math.min(waitMs, QUESTION_WAIT_MS));
      return { modelId: this.modelId, vector: toUnit(vector), baseline: this.#baseline };
    } catch (error) {
      if (!(error instanceof TextRefused)) this.#fail(error);
      return undefined;
    }
  }

  /** Gives undefined if the model is away, and an empty vector for a text that it refuses. */
  embedBacklog(texts: string[]): Promise<ArrayLike<number>[] | undefined> {
    return this.#embedAroundRefusals(texts.map(toEmbeddable)).catch((error: unknown) => void this.#fail(error));
  }

  /** A model that is too slow for questions can still work on a backlog. */
  get isAnswering(): boolean {
    return this.state === "ready" || this.state === "slow";
  }

  /** Tries a model that is not ready, if a try is due. */
  async check(): Promise<void> {
    if (this.state === "ready" || this.#node.store.now() < this.#retryAt) return;
    try {
      if (!this.isAnswering) this.#baseline = baselineOf(await this.#embed(UNRELATED));
      const [sample] = await this.#embed(UNRELATED.slice(0, 1), QUESTION_WAIT_MS);
      this.vectorBytes = sample?.length ?? this.vectorBytes;
      this.#node.logger.info("recall by meaning is ready");
      [this.state, this.problem, this.#failures, this.#retryAt] = ["ready", null, 0, 0];
    } catch (error) {
      this.#fail(error);
    }
  }

  close(): void {
    this.#closing.abort();
    this.#model.close();
  }

  /** One text that the model refuses must not hold up all those behind it. */
  async #embedAroundRefusals(texts: string[]): Promise<ArrayLike<number>[]> {
    try {
      return await this.#embed(texts);
    } catch (error) {
      if (!(error instanceof TextRefused)) throw error;
    }
    // If it refuses this too, the fault is not in the texts.
    await this.#embed(UNRELATED.slice(0, 1));
    const [only = ""] = texts;
    if (texts.length === 1 && only.length < MIN_CUT_CHARS) return [[]];
    const vectors: ArrayLike<number>[] = [];
    for (const text of texts.length === 1 ? [only.slice(0, only.length / 2).toWellFormed()] : texts)
      vectors.push(...(await this.#embedAroundRefusals([text])));
    return vectors;
  }

  /** Rejects as soon as the wait is over or the node stops, even if the model cannot be interrupted. */
  #embed(texts: string[], waitMs?: number): Promise<ArrayLike<number>[]> {
    const over = new AbortController();
    const stop = (): void => over.abort();
    const timer = waitMs === undefined ? undefined : setTimeout(() => over.abort(new TooSlow(waitMs)), waitMs);
    this.#closing.signal.addEventListener("abort", stop);
    return new Promise<ArrayLike<number>[]>((resolve, reject) => {
      this.#closing.signal.throwIfAborted();
      over.signal.addEventListener("abort", () => reject(over.signal.reason));
      this.#model.embed(texts, { signal: over.signal, urgent: waitMs !== undefined }).then(resolve, reject);
    }).finally(() => {
      clearTimeout(timer);
      this.#closing.signal.removeEventListener("abort", stop);
    });
  }

  #fail(error: unknown): void {
    if (this.#closing.signal.aborted) return;
    const [state, problem] = [error instanceof TooSlow ? "slow" : "unavailable", messageOf(error)] as const;
    if (state !== this.state) this.#node.logger.warn({ problem }, "recall goes by words alone for now");
    // Questions that fail together count as one failure.
    if (this.#node.store.now() >= this.#retryAt)
      this.#retryAt = this.#node.store.now() + Math.min(MAX_RETRY_MS, SECOND_MS * 2 ** this.#failures++);
    [this.state, this.problem] = [state, problem];
  }
}

class TooSlow extends Error {
  constructor(waitMs: number) {
    super(`The model took more than ${waitMs} ms over a question.`);
  }
}

function baselineOf(vectors: ArrayLike<number>[]): number {
  const units = vectors.map(toUnit);
  const cosines = units.flatMap((a, index) => units.slice(0, index).map((b) => dot(a, b)));
  const mean = cosines.reduce((sum, cosine) => sum + cosine, 0) / cosines.length;
  return mean > MAX_BASELINE ? 0 : Math.max(0, mean);
}

const slot = defineSlot((node: ServerNode) => {
  const { embeddingsModel: name, embeddingsUrl } = node.settings;
  if (embeddingsUrl && !name)
    throw new RoomcallError(
      "invalid",
      "ROOMCALL_EMBEDDINGS_URL needs ROOMCALL_EMBEDDINGS_MODEL, the model to ask it for.",
    );
  return { embedder: name === undefined ? undefined : new Embedder(node, name) };
});

/** Undefined unless a model is set. */
export function embedderOf(node: ServerNode): Embedder | undefined {
  return slot(node).embedder;
}
