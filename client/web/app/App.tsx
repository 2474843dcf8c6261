import { QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { useLocation } from "wouter";
import { CONSENT_PAGE } from "../../../shared/oauth.ts";
import { SSO_REFUSED_PAGE } from "../../../shared/sso.ts";
import { ConsentPage } from "../features/sign-in/ConsentPage.tsx";
import { JoinPage } from "../features/sign-in/JoinPage.tsx";
import { RefusedPage } from "../features/sign-in/RefusedPage.tsx";
import { SignInPage } from "../features/sign-in/SignInPage.tsx";
import { connectSession, session } from "../state/workspace/session.ts";
import { WorkspaceContext } from "../state/workspace/workspace.ts";
import { useStore } from "../store/store.ts";
import { ErrorBoundary } from "../ui/ErrorBoundary.tsx";
import { Loading } from "../ui/states.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { Shell } from "./Shell.tsx";

const PUBLIC_PAGES: Record<string, () => ReactNode> = { "/join": JoinPage, [SSO_REFUSED_PAGE]: RefusedPage };

export function App(): ReactNode {
  const [path] = useLocation();
  const Screen = PUBLIC_PAGES[path] ?? SessionGate;
  return (
    <ErrorBoundary>
      <Screen />
      <Toasts />
    </ErrorBoundary>
  );
}

function SessionGate(): ReactNode {
  const current = useStore(session);
  const [path] = useLocation();
  useEffect(() => void connectSession(), []);

  if (current.state === "signedOut") return <SignInPage ended={current.ended} />;
  if (current.state === "signedIn") {
    return (
      <WorkspaceContext value={current.workspace}>
        <QueryClientProvider client={current.workspace.queries}>
          {path === CONSENT_PAGE ? <ConsentPage /> : <Shell />}
        </QueryClientProvider>
      </WorkspaceContext>
    );
  }
  return (
    <main className="auth-layout">
      <Loading>
        {current.slow ? "The server is not answering. Check that it runs; this page keeps trying." : "Connecting…"}
      </Loading>
    </main>
  );
}
