import { type Message as A2aMessage, type Part, Role, type Task } from "@a2a-js/sdk";
import type { Message } from "../../../../shared/entities/message.ts";
import { FILES_PATH } from "../../../../shared/files.ts";
import { Excerpts } from "../../../kernel/store/excerpts.ts";
import { isoTime } from "../../../kernel/store/store.ts";
import type { A2aCall } from "./call.ts";
import { contextIdOf } from "./context.ts";
import type { TaskView } from "./task.ts";

function part(content: Part["content"], mediaType: string, filename = ""): Part {
  return { content, mediaType, filename, metadata: undefined };
}

function textPart(value: string): Part {
  return part({ $case: "text", value }, "text/markdown");
}

function partsOf({ node }: A2aCall, { text, files = [], question }: Message): Part[] {
  const choices = question?.options.length ? `\n\nAnswer with one of: ${question.options.join(", ")}` : "";
  return [
    textPart(text + choices),
    ...files
      .filter(({ deletedAt }) => deletedAt === null)
      .map(({ id, mediaType, name }) =>
        part({ $case: "url", value: `${node.url}${FILES_PATH}/${id}` }, mediaType, name),
      ),
  ];
}

/** Cuts the oldest texts of a history that is too long for one result. */
function withinBudget(history: Message[]): Message[] {
  const excerpts = new Excerpts();
  const fit = (message: Message): Message => ({ ...message, text: excerpts.fit(message.text) });
  return history.toReversed().map(fit).reverse();
}

export function presentTask(call: A2aCall, task: TaskView, historyLength = Infinity): Task {
  const { request, state, statusMessage, history } = task;
  const contextId = contextIdOf(task.room);
  const common = { contextId, taskId: request.id, metadata: undefined, extensions: [], referenceTaskIds: [] };
  const present = (message: Message | string): A2aMessage => {
    if (typeof message === "string") {
      return {
        ...common,
        messageId: `${request.id}-${task.changedAt}`,
        role: Role.ROLE_AGENT,
        parts: [textPart(message)],
      };
    }
    const role = message.author === call.caller.handle ? Role.ROLE_USER : Role.ROLE_AGENT;
    return { ...common, messageId: message.id, role, parts: partsOf(call, message) };
  };
  return {
    id: request.id,
    contextId,
    status: {
      state,
      message: statusMessage === undefined ? undefined : present(statusMessage),
      timestamp: isoTime(task.changedAt),
    },
    artifacts: task.answers.map((answer) => ({
      artifactId: answer.id,
      name: "reply",
      description: `From @${answer.author}`,
      parts: partsOf(call, answer),
      metadata: undefined,
      extensions: [],
    })),
    history: historyLength > 0 ? withinBudget(history.slice(-historyLength)).map(present) : [],
    metadata: undefined,
  };
}
