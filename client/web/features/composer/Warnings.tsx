import type { ReactNode, RefObject } from "react";
import { describeBytes, fitsBytes, MAX_TEXT_BYTES } from "../../../../shared/limits.ts";
import { Notice } from "../../ui/Notice.tsx";
import { ConsentWarning } from "./ConsentWarning.tsx";
import { DeactivatedPeer } from "./DeactivatedPeer.tsx";
import { NonMemberWarning } from "./NonMemberWarning.tsx";

interface WarningsProps {
  text: string;
  /** Whom the message addresses, by name or otherwise. */
  recipients: string[];
  input: RefObject<HTMLElement | null>;
}

/** What someone should know before a text goes out, whether it is a new message or an edit. */
export function Warnings({ text, recipients, input }: WarningsProps): ReactNode {
  return (
    <>
      <DeactivatedPeer />
      <NonMemberWarning {...{ text, input }} />
      <ConsentWarning {...{ text, recipients }} />
      {!fitsBytes(text, MAX_TEXT_BYTES) && (
        <Notice tone="danger">
          This is over the limit of {describeBytes(MAX_TEXT_BYTES)}. Shorten it, or send it in parts.
        </Notice>
      )}
    </>
  );
}
