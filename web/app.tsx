import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { ErrorBoundary, type FallbackProps } from "react-error-boundary";
import { Link, Redirect, Route, Switch, useLocation } from "wouter";
import type { Account } from "../core/protocol/account.ts";
import { VISITOR } from "./api.ts";
import { LocalLab } from "./commands/command.tsx";
import { Loaded } from "./components/loaded.tsx";
import { Masthead } from "./components/masthead.tsx";
import { onDemand } from "./components/on-demand.tsx";

const AccountPage = onDemand(async () => (await import("./pages/account.tsx")).AccountPage);
const ComparePage = onDemand(async () => (await import("./pages/compare.tsx")).ComparePage);
const DiffPage = onDemand(async () => (await import("./pages/diff.tsx")).DiffPage);
const HomePage = onDemand(async () => (await import("./pages/home.tsx")).HomePage);
const JoinPage = onDemand(async () => (await import("./pages/sign-in.tsx")).JoinPage);
const ResetPage = onDemand(async () => (await import("./pages/sign-in.tsx")).ResetPage);
const SignInPage = onDemand(async () => (await import("./pages/sign-in.tsx")).SignInPage);
const RunsPage = onDemand(async () => (await import("./pages/runs.tsx")).RunsPage);
const LoginPage = onDemand(async () => (await import("./pages/login.tsx")).LoginPage);
const StudyPage = onDemand(async () => (await import("./pages/study.tsx")).StudyPage);
const OpenFilePage = onDemand(async () => (await import("./pages/open-file.tsx")).OpenFilePage);
const RunPage = onDemand(async () => (await import("./pages/run.tsx")).RunPage);
const TrialSetPage = onDemand(async () => (await import("./pages/trial-set.tsx")).TrialSetPage);
const VariationPage = onDemand(async () => (await import("./pages/variation.tsx")).VariationPage);
const TrialSetsPage = onDemand(async () => (await import("./pages/trial-sets.tsx")).TrialSetsPage);

const ACTION_SUFFIX = "(?:/actions/(?<action>\\d+))?/?$";
const ACTION_PATH = new RegExp(ACTION_SUFFIX);
const RUN_PATH = new RegExp(`^/runs/(?<id>[\\w-]+)${ACTION_SUFFIX}`);
const FILE_PATH = new RegExp(`^/open${ACTION_SUFFIX}`);
const parseSequence = (action: string | undefined) => (action === undefined ? null : Number(action));

// A link to a run is the usual way in, so its code comes while the lab says who is signed in.
if (RUN_PATH.test(location.pathname)) RunPage.preload();

/** The sign-in form is shown at the requested URL, so a link still leads to its page after signing in. */
export function App(): ReactNode {
  const visitor = useQuery(VISITOR);
  const [path] = useLocation();
  const page = path.replace(ACTION_PATH, "");
  // biome-ignore lint/correctness/useExhaustiveDependencies: a change of page must reset the scroll position
  useEffect(() => void scrollTo(0, 0), [page]);

  return (
    <LocalLab value={visitor.data?.local ?? null}>
      <Masthead account={visitor.data?.account} />
      <main>
        <ErrorBoundary FallbackComponent={Crashed} resetKeys={[page]}>
          <Switch>
            <Route path="/" component={HomePage} />
            <Route path={FILE_PATH}>{({ action }) => <OpenFilePage action={parseSequence(action)} />}</Route>
            <Route path="/join" component={JoinPage} />
            <Route path="/reset" component={ResetPage} />
            <Route>
              <Loaded query={visitor}>
                {({ account, needsFirstAccount }) =>
                  account ? <OwnerPages key={account.id} account={account} /> : <SignInPage first={needsFirstAccount} />
                }
              </Loaded>
            </Route>
          </Switch>
        </ErrorBoundary>
      </main>
    </LocalLab>
  );
}

function OwnerPages({ account }: { account: Account }): ReactNode {
  return (
    <Switch>
      <Route path="/runs" component={RunsPage} />
      <Route path={RUN_PATH}>
        {({ id = "", action }) => <RunPage key={id} id={id} action={parseSequence(action)} />}
      </Route>
      <Route path="/runs/:id/diff/:other">{({ id, other }) => <DiffPage id={id} otherId={other} />}</Route>
      <Route path="/trial-sets">
        <TrialSetsPage />
      </Route>
      <Route path="/trial-sets/:id">{({ id }) => <TrialSetPage key={id} id={id} />}</Route>
      <Route path="/trial-sets/:id/compare/:other">{({ id, other }) => <ComparePage id={id} otherId={other} />}</Route>
      <Route path="/trial-sets/:id/variation">{({ id }) => <VariationPage id={id} />}</Route>
      <Route path="/login">
        <LoginPage account={account} />
      </Route>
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
