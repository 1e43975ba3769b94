import { MutationCache, QueryCache, QueryClient, queryOptions } from "@tanstack/react-query";
import type { Account } from "../core/protocol/account.ts";
import { TypedError } from "../sdk/errors.ts";
import { OwnerClient, type Visitor } from "../sdk/owner-client.ts";
import { AccountChangedError } from "../sdk/session-transport.ts";

export const lab = new OwnerClient(location.origin, { retries: 1, patienceMs: 0 });

/** How often an open list asks for what is new. A tab that is not in view does not ask. */
export const LIST_REFRESH_MS = 5000;
/** The same for what takes the lab more work, such as a report. */
export const REPORT_REFRESH_MS = 10_000;

export const VISITOR = queryOptions({
  queryKey: ["visitor"],
  async queryFn(): Promise<Visitor> {
    const visitor = await lab.visitor();
    const shown = shownAccountId();
    if (shown !== undefined && shown !== (visitor.account?.id ?? null)) clearQueryCache();
    tabs.postMessage(visitor.account?.id ?? null);
    return visitor;
  },
});

/** Tabs share the session's cookie, so each tells the others whom it has found signed in. */
const tabs = new BroadcastChannel("account");
tabs.onmessage = ({ data }) => data !== shownAccountId() && refresh("visitor")();

/** A report is refreshed for as long as its set lacks trials. */
export const reportQuery = (id: string) =>
  queryOptions({
    queryKey: ["trial-set", id],
    queryFn: () => lab.getTrialSet(id),
    refetchInterval: ({ state }) => state.data?.report.complete === false && REPORT_REFRESH_MS,
  });

export const queries: QueryClient = new QueryClient({
  // Retries are left to the SDK. Requests are sent even when the browser is offline, since a lab on loopback is still
  // reachable.
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
  queryCache: new QueryCache({ onError: followSession }),
  mutationCache: new MutationCache({ onError: followSession }),
});

/** Records who is signed in, and clears the data that was cached for the previous account. */
export function setAccount(account: Account | null): void {
  clearQueryCache();
  queries.setQueryData(VISITOR.queryKey, (old) => ({ account, needsFirstAccount: false, local: old?.local ?? null }));
  tabs.postMessage(account?.id ?? null);
}

/** Clears every cached query except the one that says which lab this is and who is signed in. */
export function clearQueryCache(): void {
  queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== VISITOR.queryKey[0] });
}

/** Returns a callback that invalidates the queries whose key starts with `name`. */
export function refresh(name: string): () => Promise<void> {
  return () => queries.invalidateQueries({ queryKey: [name] });
}

/** It is null when nobody is signed in, and undefined until that is known. */
function shownAccountId(): string | null | undefined {
  const visitor = queries.getQueryData<Visitor>(["visitor"]);
  return visitor && (visitor.account?.id ?? null);
}

function followSession(error: Error): void {
  if (error instanceof AccountChangedError) void refresh("visitor")();
  if (shownAccountId() && error instanceof TypedError && error.status === 401) setAccount(null);
}
