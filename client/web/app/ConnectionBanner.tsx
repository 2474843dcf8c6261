import { WifiOff } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useClient } from "../state/workspace/workspace.ts";
import { Notice } from "../ui/Notice.tsx";

/** A drop that mends itself this quickly is not worth a word. */
const GRACE_MS = 800;

export function ConnectionBanner(): ReactNode {
  const client = useClient();
  const [offline, setOffline] = useState(false);

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const stop = client.onState((state) => {
      clearTimeout(timer);
      if (state === "connected") setOffline(false);
      else timer = setTimeout(() => setOffline(true), GRACE_MS);
    });
    return () => {
      clearTimeout(timer);
      stop();
    };
  }, [client]);

  if (!offline) return null;
  return (
    <div className="page-banner">
      <Notice tone="attention" icon={WifiOff}>
        <strong>Offline.</strong> Reconnecting… Keep writing: what you send goes out when the connection is back.
      </Notice>
    </div>
  );
}
