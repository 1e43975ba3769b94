import type { ReactNode } from "react";

interface Props<Data> {
  query: { data: Data | undefined; error: Error | null; refetch(): unknown };
  children(data: Data): ReactNode;
}

/** Shows a query's loading state, error or data. Loaded data stays on the page when a refresh fails. */
export function Loaded<Data>({ query, children }: Props<Data>): ReactNode {
  if (query.data === undefined && !query.error) return <Loading />;
  return (
    <>
      {query.error && (
        <div className="stack">
          <ErrorNote error={query.error} />
          <button type="button" onClick={() => query.refetch()}>
            Try again
          </button>
        </div>
      )}
      {query.data !== undefined && children(query.data)}
    </>
  );
}

export function Loading(): ReactNode {
  return <output className="muted">Loading…</output>;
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
