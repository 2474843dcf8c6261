import { Archive, Check, Download, FilePlus2, Handshake, Trash2, Undo2, UserPlus } from "lucide-react";
import type { ReactNode } from "react";
import { bundlePath } from "../../../../shared/handoff-files.ts";
import { useClient, useMe } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { confirmThen, openDialog } from "../../ui/Dialog.tsx";
import { Select, TextArea } from "../../ui/fields.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { ContinueForm } from "./ContinueForm.tsx";
import { openFormDialog } from "./form-dialog.tsx";
import { ActorSelect } from "./forms.tsx";
import { useCanManage, useHandoff } from "./handoff-context.ts";
import { NewerRevision } from "./NewerRevision.tsx";

export function Actions(): ReactNode {
  const client = useClient();
  const open = useHandoff();
  const { handoff, revision, access } = open;
  const { admin } = useMe();
  const canManage = useCanManage();
  const handoffId = handoff.id;
  const unfinished = handoff.status !== "completed" && !handoff.archived;

  const offer = (): void =>
    openFormDialog(
      { title: "Offer it to someone", submit: "Offer" },
      <ActorSelect label="Receiver" roomId={handoff.roomId} without={handoff.owner} offers />,
      (field) => client.call("handoff.offer", { handoffId, to: field("handle") }),
    );
  const share = (): void => {
    const fields = (
      <>
        <ActorSelect label="With" roomId={handoff.roomId} without={handoff.owner} />
        <Select label="Access" name="access" options={{ read: "Read and annotate", write: "Continue it too" }} />
      </>
    );
    openFormDialog({ title: "Share this handoff", submit: "Share" }, fields, (field) =>
      client.call("handoff.grant", { handoffId, handle: field("handle"), access: field("access") as "read" | "write" }),
    );
  };
  const complete = (): void => {
    const hint =
      "This is sent to whoever handed the work off. If an agent transferred it, this answers whoever asked that agent.";
    openFormDialog(
      { title: "Complete this handoff", submit: "Complete" },
      <TextArea label="Outcome" name="reply" hint={hint} />,
      (field) => client.call("handoff.complete", { handoffId, reply: field("reply").trim() || undefined }),
    );
  };
  const purge = (): void => {
    const text = "Every revision and file is erased for everyone. Only its audit trail stays.";
    confirmThen({ title: "Purge this handoff?", text, action: "Purge" }, () =>
      client.call("handoff.purge", { handoffId }),
    );
  };

  return (
    <>
      {access === "write" && unfinished && revision.id === handoff.headId && (
        <Button
          variant="primary"
          icon={FilePlus2}
          onClick={() =>
            openDialog("Continue this handoff", (close) => (
              <>
                <NewerRevision since={revision} />
                <ContinueForm {...{ open, close }} />
              </>
            ))
          }
        >
          Continue
        </Button>
      )}
      <a
        className="button quiet icon"
        href={bundlePath(handoffId)}
        download
        aria-label="Export as a signed zip"
        title="Export as a signed zip"
      >
        <Download />
      </a>
      <Menu
        label="More for this handoff"
        items={[
          canManage && unfinished && { label: "Offer to someone", icon: Handshake, run: offer },
          canManage &&
            handoff.status === "offered" && {
              label: "Withdraw the offer",
              icon: Undo2,
              run: () => client.call("handoff.withdraw", { handoffId }),
            },
          canManage && { label: "Share", icon: UserPlus, run: share },
          canManage && unfinished && { label: "Complete", icon: Check, run: complete },
          canManage && {
            label: handoff.archived ? "Bring back" : "Archive",
            icon: Archive,
            run: () => client.call("handoff.archive", { handoffId, archived: !handoff.archived }),
          },
          admin && { label: "Purge", icon: Trash2, danger: true, run: purge },
        ]}
      />
    </>
  );
}
