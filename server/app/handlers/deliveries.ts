import type { deliveryOperations } from "../../../shared/operations/deliveries.ts";
import { getDeliveryWithRetryRefusal } from "../../features/retrying/refusal.ts";
import { retryDelivery } from "../../features/retrying/retry.ts";
import { stopAgentAndReminders } from "../../features/schedules/change.ts";
import { ask } from "../../turns/answers/ask.ts";
import { getChain, resumeChain, stopChain } from "../../turns/chains/steer.ts";
import { resetAgent } from "../../turns/context/reset.ts";
import { createTurnToken } from "../../turns/context/turn-token.ts";
import { cancel } from "../../turns/deliveries/cancel.ts";
import { completeDelivery, failDelivery, heartbeat, releaseDelivery } from "../../turns/deliveries/finish.ts";
import { keepingUsage } from "../../turns/deliveries/late-usage.ts";
import { listDeliveries } from "../../turns/deliveries/list.ts";
import { listen, takeNext } from "../../turns/dispatch/take.ts";
import { listAllowances, revokeAllowance } from "../../turns/holds/allowances.ts";
import { allowDelivery, refuseDelivery } from "../../turns/holds/decide.ts";
import type { HandlersOf } from "./handler.ts";

export const deliveryHandlers: HandlersOf<typeof deliveryOperations> = {
  "delivery.listen": { run: listen },
  "delivery.next": { run: takeNext },
  "delivery.heartbeat": { write: heartbeat },
  "delivery.complete": {
    run: (call, input) =>
      keepingUsage(
        call,
        input,
        call.write((tx) => completeDelivery(tx, call.caller, input)),
      ),
  },
  "delivery.fail": {
    run: (call, input) =>
      keepingUsage(
        call,
        input,
        call.write((tx) => failDelivery(tx, call.caller, input)),
      ),
  },
  "delivery.release": {
    run: (call, input) =>
      keepingUsage(
        call,
        input,
        call.write((tx) => releaseDelivery(tx, call.caller, input)),
      ),
  },
  "delivery.ask": { run: ask },
  "delivery.get": { read: getDeliveryWithRetryRefusal },
  "delivery.list": { read: listDeliveries },
  "delivery.retry": { write: retryDelivery },
  "delivery.cancel": { write: cancel },
  "agent.stop": { write: stopAgentAndReminders },
  "delivery.refuse": { write: refuseDelivery },
  "delivery.allow": { write: allowDelivery },
  "agent.reset": { write: resetAgent },
  "allowance.list": { read: listAllowances },
  "allowance.revoke": { write: revokeAllowance },
  "token.createForTurn": { run: createTurnToken },
  "chain.get": { run: getChain },
  "chain.resume": { write: resumeChain },
  "chain.stop": { write: stopChain },
};
