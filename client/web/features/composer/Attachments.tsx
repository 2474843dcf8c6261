import "../files/files.css";
import { Paperclip } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { useRoom } from "../../state/room/room-context.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { useStore } from "../../store/store.ts";
import { IconButton } from "../../ui/Button.tsx";
import type { ComposerSlotProps } from "./slots.ts";
import { UploadCard } from "./UploadCard.tsx";
import { type Uploads, uploadsFor } from "./uploads.ts";

function useUploads(): Uploads {
  return uploadsFor(useClient(), useRoom().id);
}

export function AttachButton({ input }: ComposerSlotProps): ReactNode {
  const uploads = useUploads();
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton label="Attach files" icon={Paperclip} compact onClick={() => chooser.current?.click()} />
      <input
        ref={chooser}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          uploads.add([...(target.files ?? [])]);
          target.value = "";
          input.current?.focus();
        }}
      />
    </>
  );
}

/** The files that the next message will carry, however they came: chosen, pasted or dropped. */
export function Attachments({ input, setAddition }: ComposerSlotProps): ReactNode {
  const uploads = useUploads();
  const all = useStore(uploads);
  const dragging = useDropped(uploads, input);

  useLayoutEffect(() => {
    const blocks = all.some(({ value }) => value.state === "failed");
    const addition = { uploads: all, fallbackText: "", blocks, onSent: () => uploads.finish() };
    setAddition("files", all.length > 0 ? addition : undefined);
  }, [all, uploads, setAddition]);

  useEffect(() => {
    const paste = (event: ClipboardEvent): void => {
      const data = event.clipboardData;
      // Spreadsheets and word processors put a picture of the copied text beside it.
      const isText = data?.types.includes("text/html") && data.getData("text/plain") !== "";
      if (event.target !== input.current || !data?.files.length || isText) return;
      event.preventDefault();
      uploads.add([...data.files]);
    };
    addEventListener("paste", paste);
    return () => removeEventListener("paste", paste);
  }, [uploads, input]);

  return (
    <>
      {dragging && (
        <div className="drop-overlay">
          <Paperclip />
          Drop to attach
        </div>
      )}
      {all.length > 0 && (
        <ul className="uploads" aria-label="Attachments">
          {all.map((upload) => (
            <UploadCard key={upload.key} upload={upload} onRemove={() => uploads.remove(upload)} />
          ))}
        </ul>
      )}
    </>
  );
}

/** Takes files dropped anywhere on the page, which the browser would otherwise leave to show them. */
function useDropped(uploads: Uploads, input: ComposerSlotProps["input"]): boolean {
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: `drag${"enter" | "leave" | "over"}` | "drop", act?: (files: FileList) => void): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        act?.(event.dataTransfer.files);
      };
      addEventListener(type, listener, listening);
    };
    on("dragenter", () => setDepth((entered) => entered + 1));
    on("dragleave", () => setDepth((entered) => Math.max(0, entered - 1)));
    on("dragover");
    on("drop", (files) => {
      setDepth(0);
      uploads.add([...files]);
      input.current?.focus();
    });
    return () => listening.abort();
  }, [uploads, input]);
  return depth > 0;
}
