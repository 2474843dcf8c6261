import { core } from "./001-core.ts";
import { memories } from "./002-memories.ts";
import { filesAndQuestions } from "./003-files-and-questions.ts";
import { inbox } from "./004-inbox.ts";
import { handoffs } from "./005-handoffs.ts";
import { operating } from "./006-operating.ts";
import { consent } from "./007-consent.ts";
import { offers } from "./008-offers.ts";
import { names } from "./009-names.ts";
import { batches } from "./010-batches.ts";
import { context } from "./011-context.ts";
import { steering } from "./012-steering.ts";
import { signOn } from "./013-sign-on.ts";
import { governing } from "./014-governing.ts";
import { bounds } from "./015-bounds.ts";
import { recall } from "./016-recall.ts";
import { webhooks } from "./017-webhooks.ts";
import { oauth } from "./018-oauth.ts";
import { notifications } from "./019-notifications.ts";
import { unreadMentions } from "./020-unread-mentions.ts";
import { uploads } from "./021-uploads.ts";
import { growth } from "./022-growth.ts";
import type { Migration } from "./migration.ts";

/** A migration's place in this list is its number, so new ones go at the end. */
export const MIGRATIONS: Migration[] = [
  core,
  memories,
  filesAndQuestions,
  inbox,
  handoffs,
  operating,
  consent,
  offers,
  names,
  batches,
  context,
  steering,
  signOn,
  governing,
  bounds,
  recall,
  webhooks,
  oauth,
  notifications,
  unreadMentions,
  uploads,
  growth,
];
