import type { ReactNode } from "react";
import { DEFAULT_BYTES_PER_DAY, describeBytes, GIB } from "../../../../shared/limits.ts";
import { Section } from "../../components/page/Page.tsx";
import { useQuery } from "../../state/workspace/queries.ts";
import { useClient, useMe } from "../../state/workspace/workspace.ts";
import { EditForm } from "../../ui/EditForm.tsx";
import { TextField } from "../../ui/fields.tsx";
import { Notice } from "../../ui/Notice.tsx";
import { Loaded } from "../../ui/states.tsx";
import { toast } from "../../ui/toasts.tsx";

const MAX_GIB = 1_000_000;

/** How much a person or an agent has stored today, and may store in a day. Only admins are shown it. */
export function Storage({ handle }: { handle: string }): ReactNode {
  if (!useMe().admin) return null;
  return (
    <Section title="Storage" lead="Messages, files, Memories and handoffs count. A day begins at midnight UTC.">
      <DailyAllowance handle={handle} />
    </Section>
  );
}

function DailyAllowance({ handle }: { handle: string }): ReactNode {
  const client = useClient();
  async function save(typed = ""): Promise<void> {
    const wanted = typed === "" ? null : Math.round(Number(typed) * GIB);
    const { bytesPerDay } = await client.call("storage.setAllowance", { handle, bytesPerDay: wanted });
    toast(`@${handle} may store ${describeBytes(bytesPerDay)} a day`);
  }
  return (
    <Loaded query={useQuery("storage.get", { handle })}>
      {({ bytesToday, bytesPerDay }) => (
        <>
          <p>
            @{handle} has stored <strong>{describeBytes(bytesToday)}</strong> of {describeBytes(bytesPerDay)} today.
          </p>
          {bytesToday >= bytesPerDay && (
            <Notice tone="attention">Nothing more is stored until the day ends or you raise the allowance.</Notice>
          )}
          <EditForm
            saved={{ gib: String(Number((bytesPerDay / GIB).toPrecision(4))) }}
            submit="Save allowance"
            onSave={({ gib }) => save(gib?.to)}
          >
            {(form) => (
              <TextField
                label="Daily allowance in GiB"
                hint={`Leave it empty for the default, ${describeBytes(DEFAULT_BYTES_PER_DAY)}.`}
                type="number"
                min={0}
                max={MAX_GIB}
                step="any"
                {...form.text("gib")}
              />
            )}
          </EditForm>
        </>
      )}
    </Loaded>
  );
}
