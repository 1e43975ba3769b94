import type { ReactNode } from "react";

interface Props<Data> {
  query: { data: Data | undefined; error: Error | null; refetch(): unknown };
  children(data: Data): ReactNode;
}

/** A query's loading and error states. Data that has loaded stays on the page when a refresh fails. */
export function Loaded<Data>({ query, children }: Props<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <output className="muted">Loading…</output>;
  return (
    <div className="stack">
      <ErrorNote error={query.error} />
      <button type="button" onClick={() => query.refetch()}>
        Try again
      </button>
    </div>
  );
}

export function ErrorNote({ error }: { error: Error | null }): ReactNode {
  return (
    error && (
      <p className="error" role="alert">
        {error.message}
      </p>
    )
  );
}

export function MoreButton({
  query,
}: {
  query: { hasNextPage: boolean; isFetching: boolean; fetchNextPage(): unknown };
}): ReactNode {
  return (
    query.hasNextPage && (
      <button type="button" disabled={query.isFetching} onClick={() => query.fetchNextPage()}>
        Show older
      </button>
    )
  );
}
