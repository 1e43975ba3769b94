import { MutationCache, QueryCache, QueryClient, queryOptions } from "@tanstack/react-query";
import type { Account } from "../core/protocol/account.ts";
import { TypedError } from "../sdk/errors.ts";
import { OwnerClient } from "../sdk/owner-client.ts";

export const lab = new OwnerClient(location.origin, { retries: 1, patienceMs: 0 });

export const VISITOR = queryOptions({ queryKey: ["visitor"], queryFn: () => lab.visitor() });

export const reportQuery = (id: string) =>
  queryOptions({ queryKey: ["trial-set", id], queryFn: () => lab.getTrialSet(id) });

export const queries: QueryClient = new QueryClient({
  // The SDK retries what is worth retrying. A lab on loopback is there also when the browser is offline.
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
});

/** Also drops all that the last account had loaded. */
export function setAccount(account: Account | null): void {
  forgetLoaded();
  queries.setQueryData(VISITOR.queryKey, { account, needsFirstAccount: false });
}

export function forgetLoaded(): void {
  queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== VISITOR.queryKey[0] });
}

export function refresh(name: string): () => Promise<void> {
  return () => queries.invalidateQueries({ queryKey: [name] });
}

function noticeSignOut(error: Error): void {
  const signedIn = queries.getQueryData(VISITOR.queryKey)?.account;
  if (signedIn && error instanceof TypedError && error.status === 401) setAccount(null);
}
