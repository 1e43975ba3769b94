import { useQuery } from "@tanstack/react-query";
import { type ComponentType, lazy, type ReactNode, Suspense, useEffect } from "react";
import { ErrorBoundary, type FallbackProps } from "react-error-boundary";
import { Link, Redirect, Route, Switch, useLocation } from "wouter";
import type { Account } from "../core/protocol/account.ts";
import { VISITOR } from "./api.ts";
import { Loaded, Loading } from "./components/loaded.tsx";
import { Masthead } from "./components/masthead.tsx";
import { HomePage } from "./pages/home.tsx";
import { OpenFilePage } from "./pages/open-file.tsx";
import { RunPage } from "./pages/run.tsx";
import { RunsPage } from "./pages/runs.tsx";
import { JoinPage, ResetPage, SignInPage } from "./pages/sign-in.tsx";

/** For a page that is not on the way to a failure, so that those which are load less. */
function later<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  return lazy(async () => ({ default: await load() })) as unknown as ComponentType<Props>;
}
const AccountPage = later(async () => (await import("./pages/account.tsx")).AccountPage);
const ComparePage = later(async () => (await import("./pages/compare.tsx")).ComparePage);
const DiffPage = later(async () => (await import("./pages/diff.tsx")).DiffPage);
const StudyPage = later(async () => (await import("./pages/study.tsx")).StudyPage);
const TrialSetPage = later(async () => (await import("./pages/trial-set.tsx")).TrialSetPage);
const TrialSetsPage = later(async () => (await import("./pages/trial-sets.tsx")).TrialSetsPage);

const AT_ACTION = "(?:/actions/(?<action>\\d+))?/?$";
const RUN = new RegExp(`^/runs/(?<id>[\\w-]+)${AT_ACTION}`);
const FILE = new RegExp(`^/open${AT_ACTION}`);
const ordinal = (action: string | undefined) => (action === undefined ? null : Number(action));

/** Signing in happens in place, so a link still leads to its page afterwards. */
export function App(): ReactNode {
  const visitor = useQuery(VISITOR);
  const [path] = useLocation();
  const page = path.replace(new RegExp(AT_ACTION), "");
  // biome-ignore lint/correctness/useExhaustiveDependencies: another page starts at its top
  useEffect(() => void scrollTo(0, 0), [page]);

  return (
    <>
      <Masthead account={visitor.data?.account} />
      <main>
        <ErrorBoundary FallbackComponent={Crashed} resetKeys={[page]}>
          <Suspense fallback={<Loading />}>
            <Switch>
              <Route path="/" component={HomePage} />
              <Route path={FILE}>{({ action }) => <OpenFilePage action={ordinal(action)} />}</Route>
              <Route path="/join" component={JoinPage} />
              <Route path="/reset" component={ResetPage} />
              <Route>
                <Loaded query={visitor}>
                  {({ account, needsFirstAccount }) =>
                    account ? (
                      <OwnerPages key={account.id} account={account} />
                    ) : (
                      <SignInPage first={needsFirstAccount} />
                    )
                  }
                </Loaded>
              </Route>
            </Switch>
          </Suspense>
        </ErrorBoundary>
      </main>
    </>
  );
}

function OwnerPages({ account }: { account: Account }): ReactNode {
  return (
    <Switch>
      <Route path="/runs" component={RunsPage} />
      <Route path={RUN}>{({ id = "", action }) => <RunPage key={id} id={id} action={ordinal(action)} />}</Route>
      <Route path="/runs/:id/diff/:other">{({ id, other }) => <DiffPage id={id} otherId={other} />}</Route>
      <Route path="/trial-sets">
        <TrialSetsPage />
      </Route>
      <Route path="/trial-sets/:id">{({ id }) => <TrialSetPage key={id} id={id} />}</Route>
      <Route path="/trial-sets/:id/compare/:other">{({ id, other }) => <ComparePage id={id} otherId={other} />}</Route>
      <Route path="/study">
        <StudyPage />
      </Route>
      <Route path="/account/:section">{({ section }) => <AccountPage account={account} section={section} />}</Route>
      <Route path="/setup">
        <Redirect to="/runs" replace />
      </Route>
      <Route path="/account">
        <Redirect to="/account/keys" replace />
      </Route>
      <Route>
        <h1>There is no such page</h1>
        <Link href="/runs">Go to your runs</Link>
      </Route>
    </Switch>
  );
}

function Crashed({ error }: FallbackProps): ReactNode {
  return (
    <div className="stack">
      <h1>This page cannot be shown</h1>
      <p className="error" role="alert">
        {error instanceof Error && error.message} If the lab has just been upgraded, reloading will help.
      </p>
      <button type="button" onClick={() => location.reload()}>
        Reload
      </button>
    </div>
  );
}
