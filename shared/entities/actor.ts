import { z } from "zod";
import { time } from "../fields.ts";

export const ActorKind = z.enum(["person", "agent"]);
export const Access = z.enum(["team", "workspace"]).describe("Who may bring the agent into a room");
export const TakesWorkFrom = z.enum(["room", "team"]).describe("With `team`, other teams' work waits to be allowed");

export const Actor = z
  .object({
    handle: z.string(),
    kind: ActorKind,
    displayName: z.string(),
    description: z.string(),
    teams: z.array(z.string()),
    admin: z.boolean(),
    active: z.boolean(),
    access: Access,
    takesWorkFrom: TakesWorkFrom,
    startsChains: z.boolean(),
    paused: z.boolean(),
    maxTurnsPerDay: z.int().nullable(),
    maxCostUsdPerDay: z.number().nullable(),
    keepers: z.array(z.string()).describe("For an agent: the people who, besides admins, can make its tokens"),
    createdAt: time,
  })
  .meta({ id: "Actor" });
export type Actor = z.infer<typeof Actor>;

/** A person is `online` or `offline`; an agent is `listening`, `busy` or `offline`. */
export const Presence = z.enum(["online", "listening", "busy", "offline"]);
export type Presence = z.infer<typeof Presence>;

export const ListedActor = Actor.extend({
  presence: Presence,
  postponedUntil: time.optional().describe("The agent takes no turn before then, since it failed with `retryAfterMs`"),
}).meta({ id: "ListedActor" });
export type ListedActor = z.infer<typeof ListedActor>;

export const Team = z.object({ name: z.string(), createdAt: time }).meta({ id: "Team" });
export type Team = z.infer<typeof Team>;

/** What is known of a token. The token itself is shown once and stored only as a hash. */
export const Credential = z
  .object({
    id: z.string(),
    handle: z.string(),
    kind: z
      .enum(["token", "session", "endpoint", "connection"])
      .describe("`endpoint` lets an agent's turns go to a URL, and a `connection` is an MCP host's, by OAuth"),
    name: z.string(),
    createdBy: z.string().nullable().describe("Who made it; null if the server did, or if that is not known"),
    createdAt: time,
    expiresAt: time.nullable(),
    listening: z.literal(true).optional().describe("In `token.list`: a worker waits for turns with this token now"),
  })
  .meta({ id: "Credential" });
export type Credential = z.infer<typeof Credential>;

export const Invitation = z
  .object({
    id: z.string(),
    handle: z.string().nullable().describe("Set when the link lets this existing person choose a new password"),
    email: z.string().nullable().describe("Where the link was mailed"),
    teams: z.array(z.string()),
    admin: z.boolean(),
    createdBy: z.string().nullable(),
    expiresAt: time,
  })
  .meta({ id: "Invitation" });
export type Invitation = z.infer<typeof Invitation>;

/** A team's standing permission for its agent to take other teams' work in one room. */
export const Allowance = z
  .object({
    id: z.string(),
    agent: z.string(),
    room: z.object({ id: z.string(), name: z.string() }).nullable().describe("Null when you are not in the room"),
    sender: z.string().nullable().describe("Whose request it was given for. Null, as are the next two, if not known"),
    allowedBy: z.string().nullable(),
    allowedAt: time.nullable(),
  })
  .meta({ id: "Allowance" });
export type Allowance = z.infer<typeof Allowance>;
