import "./shell.css";
import { Signpost } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { drawerOpen } from "../components/page/drawer.ts";
import { Page } from "../components/page/Page.tsx";
import { useDraft } from "../state/workspace/drafts.ts";
import { useClient } from "../state/workspace/workspace.ts";
import { ownedBy } from "../store/saved.ts";
import { useStore } from "../store/store.ts";
import { closeDialog } from "../ui/Dialog.tsx";
import { FormDrafts } from "../ui/EditForm.tsx";
import { ErrorBoundary } from "../ui/ErrorBoundary.tsx";
import { type InterruptedForm, InterruptedFormContext } from "../ui/InterruptedForm.tsx";
import { useOverlay } from "../ui/overlays.ts";
import { Slot } from "../ui/Slot.tsx";
import { EmptyState } from "../ui/states.tsx";
import { ConnectionBanner } from "./ConnectionBanner.tsx";
import { globalComponents } from "./global-components.ts";
import { InterruptedFormBanner } from "./InterruptedFormBanner.tsx";
import { routes } from "./routes.ts";
import { Sidebar } from "./Sidebar.tsx";

export function Shell(): ReactNode {
  const [path] = useLocation();
  const drawer = useStore(drawerOpen);
  const formDrafts = ownedBy(useClient().actor.handle, `form:${path}:`);
  const [, interrupted] = useDraft<InterruptedForm>("interrupted-form");
  useOverlay(drawer, () => {
    drawerOpen.set(false);
    return true;
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: going to another page is what closes them
  useEffect(
    () => () => {
      drawerOpen.set(false);
      closeDialog();
    },
    [path],
  );

  return (
    <div className="shell" data-drawer={drawer}>
      <button type="button" className="skip button" onClick={skipToPage}>
        Skip to the page
      </button>
      <Sidebar />
      <button type="button" className="scrim" aria-label="Close the sidebar" onClick={() => drawerOpen.set(false)} />
      <main className="main" tabIndex={-1}>
        <ConnectionBanner />
        <InterruptedFormBanner draft={interrupted} />
        <ErrorBoundary key={path}>
          <FormDrafts value={formDrafts}>
            <Switch>
              {Object.entries(routes).map(([pattern, Shown]) => (
                <Route key={pattern} path={pattern}>
                  <Shown />
                </Route>
              ))}
              <Route component={NoSuchPage} />
            </Switch>
          </FormDrafts>
        </ErrorBoundary>
      </main>
      <InterruptedFormContext value={interrupted}>
        <Slot of={globalComponents} props={{}} />
      </InterruptedFormContext>
    </div>
  );
}

function skipToPage(): void {
  (document.querySelector<HTMLElement>(".composer textarea") ?? document.querySelector("main"))?.focus();
}

function NoSuchPage(): ReactNode {
  const home = (
    <Link href="/" className="button">
      Go to your rooms
    </Link>
  );
  return (
    <Page title="Not found">
      <EmptyState icon={Signpost} title="There is no such page" actions={home}>
        Check the address, or go back to your rooms.
      </EmptyState>
    </Page>
  );
}
