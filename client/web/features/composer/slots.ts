import type { ComponentType, RefObject } from "react";
import type { Input } from "../../../sdk/index.ts";
import type { Upload } from "../../state/workspace/upload.ts";
import { AnswerNotice } from "./AnswerNotice.tsx";
import { AttachButton, Attachments } from "./Attachments.tsx";
import { MissedNotice } from "./NonMemberWarning.tsx";
import { Steering } from "./Steering.tsx";
import { Typing } from "./Typing.tsx";
import { UnsavedEdits } from "./UnsavedEdits.tsx";
import { Warnings } from "./Warnings.tsx";

/** What a part of the composer adds to the next message. */
export interface Addition {
  /** More input for `message.post`. It is kept as JSON until the message is sent. */
  fields?: Partial<Input<"message.post">>;
  /** The message's text if the person writes none. */
  fallbackText?: string;
  /** Its files, which may still be on their way. */
  uploads?: Upload[];
  /** The message cannot be sent as it is. The part says why. */
  blocks?: boolean;
  onSent?(): void;
}

export interface ComposerSlotProps {
  text: string;
  /** Whom the message would address. */
  recipients: string[];
  /** Sends the message now, with more input for `message.post`. Undefined while it cannot be sent. */
  send: ((fields: Addition["fields"]) => void) | undefined;
  /** For listening to a paste, or giving the focus back. */
  input: RefObject<HTMLTextAreaElement | null>;
  /** Sets or withdraws the addition under a name of the part's own. The function never changes. */
  setAddition(name: string, addition: Addition | undefined): void;
}

type Parts = ComponentType<ComposerSlotProps>[];

export const composerSlots: {
  /** Over the box. */
  above: Parts;
  /** In the box, over the text. */
  inside: Parts;
  /** In the box, beside the Send button. */
  tools: Parts;
  /** In the line under the box. */
  status: Parts;
} = {
  above: [Steering, UnsavedEdits, MissedNotice, Warnings, AnswerNotice],
  inside: [Attachments],
  tools: [AttachButton],
  status: [Typing],
};
