import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, Redirect, Route, Switch, useLocation } from "wouter";
import type { Account } from "../protocol/account.ts";
import { ACCOUNT_QUERY, lab, setAccount } from "./api.ts";
import { ErrorNote, Loaded } from "./components/loaded.tsx";
import { KeysPage } from "./pages/keys.tsx";
import { RunPage } from "./pages/run.tsx";
import { RunsPage } from "./pages/runs.tsx";
import { SignInPage } from "./pages/sign-in.tsx";
import { TrialSetPage } from "./pages/trial-set.tsx";

/** Signing in happens in place, so a link to a run still leads there afterwards. */
export function App(): ReactNode {
  const account = useQuery(ACCOUNT_QUERY);
  return (
    <>
      <header className="masthead">
        <Link href="/runs" className="brand">
          <img src="/icon.svg" alt="" width="22" height="22" />
          TavernBench
        </Link>
        {account.data && <Navigation account={account.data} />}
      </header>
      <main>
        <Loaded query={account}>{(signedIn) => (signedIn ? <Pages /> : <SignInPage />)}</Loaded>
      </main>
    </>
  );
}

function Pages(): ReactNode {
  return (
    <Switch>
      <Route path="/runs">
        <RunsPage />
      </Route>
      <Route path="/trial-sets/:id">{({ id }) => <TrialSetPage key={id} id={id} />}</Route>
      <Route path="/trial-sets/:id/runs">{({ id }) => <RunsPage trialSetId={id} />}</Route>
      <Route path={/^\/runs\/(?<id>[\w-]+)(?:\/actions\/(?<action>\d+))?\/?$/}>
        {({ id = "", action }) => <RunPage key={id} id={id} action={action === undefined ? null : Number(action)} />}
      </Route>
      <Route path="/keys" component={KeysPage} />
      <Route path="/">
        <Redirect to="/runs" replace />
      </Route>
      <Route>
        <h1>There is no such page</h1>
        <Link href="/runs">Go to your runs</Link>
      </Route>
    </Switch>
  );
}

function Navigation({ account }: { account: Account }): ReactNode {
  const [path] = useLocation();
  const signOut = useMutation({ mutationFn: () => lab.signOut(), onSuccess: () => setAccount(null) });
  const current = (section: string) => (path.startsWith(section) ? "page" : undefined);
  return (
    <>
      <nav aria-label="Main">
        <Link href="/runs" aria-current={current("/runs")}>
          Runs
        </Link>
        <Link href="/keys" aria-current={current("/keys")}>
          API keys
        </Link>
      </nav>
      <span className="muted">{account.username}</span>
      <button type="button" onClick={() => signOut.mutate()}>
        Sign out
      </button>
      <ErrorNote error={signOut.error} />
    </>
  );
}
