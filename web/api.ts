import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import type { Account } from "../protocol/account.ts";
import { TypedError } from "../sdk/errors.ts";
import { OwnerClient } from "../sdk/owner-client.ts";

export const lab = new OwnerClient(location.origin, { retries: 1 });

export const ACCOUNT_QUERY = { queryKey: ["account"], queryFn: (): Promise<Account | null> => lab.currentAccount() };

export const queries: QueryClient = new QueryClient({
  // The SDK retries what is worth retrying. A lab on loopback is there also when the browser is offline.
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
});

/** Also drops all that the last account had loaded. */
export function setAccount(account: Account | null): void {
  queries.removeQueries({ predicate: ({ queryKey }) => !["account", "setup"].includes(String(queryKey[0])) });
  queries.setQueryData(ACCOUNT_QUERY.queryKey, account);
}

function noticeSignOut(error: Error): void {
  if (error instanceof TypedError && error.status === 401) setAccount(null);
}
