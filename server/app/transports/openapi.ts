import { z } from "zod";
import { ERROR_STATUS } from "../../../shared/errors.ts";
import { FILES_PATH, UNKNOWN_MEDIA_TYPE } from "../../../shared/files.ts";
import { UPLOADS_PATH } from "../../../shared/handoff-files.ts";
import type { Operation } from "../../../shared/operations/define.ts";
import { operations } from "../../../shared/operations/index.ts";
import { VERSION } from "../../kernel/runtime/package.ts";

const Refusal = z.object({
  ok: z.literal(false),
  error: z.object({
    code: z.enum(Object.keys(ERROR_STATUS)),
    message: z.string(),
    details: z.record(z.string(), z.unknown()).optional(),
  }),
});

let document: object | undefined;

export function openApiDocument(): object {
  document ??= describeApi(Object.entries<Operation>(operations).filter(([, { only }]) => only !== "socket"));
  return document;
}

/**
 * Converts the schemas together, so that each entity is described once. An entity in an input gets a suffix, because
 * its defaults make it differ from the same entity in an output.
 */
function convert(
  schemas: Record<string, z.ZodType>,
  io: "input" | "output",
): Record<"properties" | "entities", Record<string, unknown>> {
  const suffix = io === "input" ? "Input" : "";
  const converted = JSON.stringify(z.toJSONSchema(z.object(schemas), { io }), (key, value: unknown) => {
    // Later versions add fields, and clients generated from this one must accept them.
    if (key === "additionalProperties" && value === false && io === "output") return undefined;
    return key === "$ref" ? `${String(value).replace("#/$defs/", "#/components/schemas/")}${suffix}` : value;
  });
  const { properties, $defs = {} } = JSON.parse(converted);
  return {
    properties,
    entities: Object.fromEntries(Object.entries($defs).map(([name, schema]) => [name + suffix, schema])),
  };
}

/** The routes that carry a file's bytes rather than JSON. */
function describeFileRoutes(created: object, refused: object): object {
  const bytes = { [UNKNOWN_MEDIA_TYPE]: {} };
  const text = (name: string, place: string, required = true): object => ({
    name,
    in: place,
    required,
    schema: { type: "string" },
  });
  const post = {
    operationId: "file.upload",
    description: "Uploads the body as a file, to attach to a message within a day.",
    tags: ["file"],
    parameters: [text("roomId", "query"), text("name", "query"), text("key", "query", false)],
    requestBody: { content: bytes },
    responses: { 200: { description: "Done", content: created }, default: refused },
  };
  const get = {
    operationId: "file.download",
    description: "Streams a file's content.",
    tags: ["file"],
    parameters: [text("fileId", "path")],
    responses: { 200: { description: "The content", content: bytes }, default: refused },
  };
  const { Uploaded } = convert(
    { Uploaded: z.object({ ok: z.literal(true), data: z.object({ uploadId: z.string() }) }) },
    "output",
  ).properties;
  const forHandoff = {
    ...post,
    operationId: "handoff.upload",
    description: "Uploads the body, for one file of a `handoff.create` or `handoff.continue` within a day.",
    tags: ["handoff"],
    parameters: [text("key", "query", false)],
    responses: {
      200: { description: "Done", content: { "application/json": { schema: Uploaded } } },
      default: refused,
    },
  };
  return { [FILES_PATH]: { post }, [`${FILES_PATH}/{fileId}`]: { get }, [UPLOADS_PATH]: { post: forHandoff } };
}

function describeApi(served: [string, Operation][]): object {
  const inputs = convert(Object.fromEntries(served.map(([name, { input }]) => [name, input])), "input");
  const answers = served.map(([name, { output }]) => [name, z.object({ ok: z.literal(true), data: output })]);
  const outputs = convert({ ...Object.fromEntries(answers), Refusal }, "output");
  const json = (schema: unknown): object => ({ "application/json": { schema } });
  const refused = { description: "Refused", content: json({ $ref: "#/components/schemas/Refusal" }) };

  const paths = served.map(([name, operation]) => {
    const post = {
      operationId: name,
      description: operation.description,
      tags: [name.split(".")[0]],
      ...(operation.public && { security: [] }),
      requestBody: { content: json(inputs.properties[name]) },
      responses: {
        200: { description: "Done", content: json(outputs.properties[name]) },
        default: refused,
      },
    };
    return [`/api/v1/${name}`, { post }];
  });
  return {
    openapi: "3.1.0",
    info: { title: "Roomcall", version: VERSION, license: { name: "MIT", identifier: "MIT" } },
    security: [{ token: [] }],
    paths: { ...Object.fromEntries(paths), ...describeFileRoutes(json(outputs.properties["file.create"]), refused) },
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: { ...inputs.entities, ...outputs.entities, Refusal: outputs.properties.Refusal },
    },
  };
}
