import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { answerCard, answering, nextFor, runAs, runPython } from "../support/members.ts";
import { isMissing } from "../support/programs.ts";
import { scriptedModel } from "../support/runner.ts";
import { openRoom } from "../support/world.ts";
import { samplesIn, TUTORIAL } from "./pages.ts";
import { aimedAt, newProject } from "./project.ts";

interface Story {
  /** What scout, whom the program plays, brings back for "@scout hello". Every other agent says "APPROVED". */
  reply: string;
  /** Scripts the model, before the sample's first line. */
  prelude?: string;
  approves?: boolean;
}

const ECHO = { reply: "You said: @scout hello" };
const PLAN = {
  facts: "None",
  plan: "Rest",
  done: true,
  looping: false,
  progressing: true,
  next: "coder",
  instruction: "Rest",
};

const STORIES: Record<string, Story> = {
  "README.md#an-agent-in-five-lines": ECHO,
  "docs/agents.md#connect-an-agent": ECHO,
  "docs/integrations.md#python": ECHO,
  "docs/protocol.md#take-turns-over-http-in-python-or-any-language": ECHO,
  "docs/integrations.md#openai-agents-sdk": {
    prelude: `(await import("@openai/agents")).setOpenAIAPI("chat_completions");`,
    reply: "The analyst says APPROVED",
  },
  "docs/integrations.md#langgraph": { reply: "APPROVED" },
  "docs/meetings.md#group-chat": { reply: "done after 1 round" },
  "docs/meetings.md#manager": {
    prelude: `const yourModel = async (prompt) => prompt.startsWith("Write") ? "Rested" : '${JSON.stringify(PLAN)}';`,
    approves: true,
    reply: "Rested",
  },
};

// A sample that connects is a program. The rest are fragments, which are only type-checked.
// The Python package's own tests run the samples of its pages.
const programs = samplesIn("js", "ts", "python").filter(({ place, language, code }) =>
  language === "python" ? !place.startsWith("docs/python") : !place.startsWith(TUTORIAL) && /\bconnect\(/.test(code),
);

test("every program in the manual has its story here", () => {
  expect(programs.map(({ place }) => place).sort()).toEqual(Object.keys(STORIES).sort());
});

test.for(programs)("$place answers a mention", { timeout: 60_000 }, async ({ place, language, code }, { skip }) => {
  if (language === "python" && isMissing("python")) skip();
  const { reply, prelude = "", approves } = STORIES[place];
  const { ana, scout, analyst, coder, writer, critic } = await openRoom([
    "scout",
    "analyst",
    "coder",
    "writer",
    "critic",
  ]);
  for (const other of [analyst, coder, writer, critic]) await answering(other, () => "APPROVED");
  const { baseUrl } = await scriptedModel(({ messages }) => {
    const { role, content } = messages.at(-1);
    return role === "tool" ? `The analyst says ${content}` : { calls: [["ask_analyst", { input: "Well?" }]] };
  });
  const file = join(newProject(), language === "python" ? "agent.py" : "agent.mjs");
  writeFileSync(file, prelude + aimedAt(ana.url, code));
  const model = { OPENAI_BASE_URL: baseUrl, OPENAI_API_KEY: "none" };
  const program = language === "python" ? runPython(scout, file) : runAs(scout, [process.execPath, file], model);

  await ana.say("@scout hello");
  const answered = (approves ? answerCard(ana, { option: "Approve" }) : Promise.resolve()).then(() => nextFor(ana));

  expect(await Promise.race([answered, program.ended])).toMatchObject({ text: expect.stringContaining(reply) });
});
