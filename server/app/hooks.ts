import { readFiles } from "../content/files/rows.ts";
import { memoryHooks } from "../content/memories/hooks.ts";
import { readVersionBytes, readVersions } from "../content/memories/versions.ts";
import { readMessages } from "../content/messages/rows.ts";
import { endWhatPasswordSetUp } from "../features/accounts/old-password.ts";
import { abandonOffers } from "../features/handoffs/abandon.ts";
import { readAnnotations } from "../features/handoffs/annotations.ts";
import { handoffHooks } from "../features/handoffs/hooks.ts";
import { readRevisions } from "../features/handoffs/revisions.ts";
import { endChannelsOfCredentials } from "../features/notifications/end.ts";
import { withdrawQuestions } from "../features/questions/close.ts";
import { readQuestions } from "../features/questions/rows.ts";
import { answerCard } from "../features/questions/words.ts";
import { answerThroughHandoff } from "../features/transfers/answer.ts";
import { acceptByActing, acceptOfferedTransfer, rollBackTransfer } from "../features/transfers/clarity.ts";
import { awaitsAcceptance, receiveTransfer, settleTransfer } from "../features/transfers/receive.ts";
import { transferredMessageIds } from "../features/transfers/rows.ts";
import type { ServerNode } from "../kernel/node.ts";
import type { Reader } from "../kernel/store/store.ts";
import { readActivities } from "../turns/activity/rows.ts";
import { turnsOf } from "../turns/deliveries/running.ts";
import { dispatcherOf } from "../turns/dispatch/dispatcher.ts";
import { turnHooks } from "../turns/hooks.ts";
import type { Stored } from "../workspace/events/references.ts";
import { contentLoaders } from "../workspace/events/references.ts";
import { identityHooks } from "../workspace/identity/hooks.ts";

async function sizesOf(db: Reader, events: Stored[]): Promise<number[]> {
  const ids = events.map(({ message, activity }) => (message ?? activity ?? "") as string);
  const sizes = await db.all<{ id: string; bytes: number }>(
    `SELECT id, OCTET_LENGTH(text) AS bytes FROM messages WHERE id = ANY($1)
     UNION ALL SELECT id, OCTET_LENGTH(text) FROM activities WHERE id = ANY($1)`,
    ids,
  );
  const byId = new Map(sizes.map(({ id, bytes }) => [id, bytes]));
  return Promise.all(
    events.map(({ memory }, index) =>
      memory ? readVersionBytes(db, memory as string) : (byId.get(ids[index] as string) ?? 0),
    ),
  );
}

/** Every place where a lower layer calls a higher one. */
export function provideHooks(node: ServerNode): void {
  contentLoaders.provide(node, {
    load: {
      message: readMessages,
      activity: readActivities,
      revision: readRevisions,
      annotation: readAnnotations,
      file: readFiles,
      question: readQuestions,
      memory: readVersions,
    },
    sizesOf,
  });
  identityHooks.provide(node, {
    credentialsRevoked: endChannelsOfCredentials,
    passwordReplaced: endWhatPasswordSetUp,
  });
  memoryHooks.provide(node, { turnsOf });
  turnHooks.provide(node, {
    startTurns: (tx, lanes) => dispatcherOf(node).startTurns(tx, lanes),
    closeQuestions: withdrawQuestions,
    answerCard,
    abandonOffers,
    transferredMessageIds,
    receiveTransfer,
    awaitsAcceptance,
    acceptByActing,
    settleTransfer,
  });
  handoffHooks.provide(node, { acceptOfferedTransfer, rollBackTransfer, answerThroughHandoff });
}
