import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import type { ReactNode, SubmitEvent } from "react";
import type { ApiKey, ListedKey, NewKey } from "../../protocol/account.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { lab, queries } from "../api.ts";
import { Time } from "../components/labels.tsx";
import { ErrorNote, Loaded, MoreButton } from "../components/loaded.tsx";

const refresh = (): Promise<void> => queries.invalidateQueries({ queryKey: ["keys"] });

export function KeysPage(): ReactNode {
  const keys = useInfiniteQuery({
    queryKey: ["keys"],
    queryFn: ({ pageParam }) => lab.listKeys({ cursor: pageParam }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
    select: ({ pages }) => pages.flatMap((page) => page.keys),
  });
  const create = useMutation({ mutationFn: (label: string) => lab.createKey(label), onSuccess: refresh, gcTime: 0 });
  const submit = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = event.currentTarget;
    create.mutate(String(new FormData(form).get("label")), { onSuccess: () => form.reset() });
  };

  return (
    <div className="stack">
      <title>API keys · TavernBench</title>
      <h1>API keys</h1>
      <p className="muted">A key reaches only the runs that it starts. Revoking it ends its active runs, unscored.</p>
      <form className="inline" onSubmit={submit}>
        <label>
          Label
          <input name="label" maxLength={LIMITS.labelChars} placeholder="What will use it" required />
        </label>
        <button type="submit" className="primary" disabled={create.isPending}>
          Create key
        </button>
      </form>
      <ErrorNote error={create.error} />
      {create.data && <Secret created={create.data} />}
      <Loaded query={keys}>
        {(all) => (all.length === 0 ? <p>You have no keys yet.</p> : <KeyTable keys={all} />)}
      </Loaded>
      <MoreButton query={keys} />
    </div>
  );
}

function Secret({ created: { key, secret } }: { created: NewKey }): ReactNode {
  if (secret === null) {
    return (
      <p className="error">The reply with the secret of “{key.label}” was lost. Revoke that key and create another.</p>
    );
  }
  return (
    <section className="card stack" aria-label="New key">
      <p>
        Copy the secret of <strong>{key.label}</strong> now. It is not stored, and will not be shown again.
      </p>
      <pre className="select-all">{`export TAVERNBENCH_HOST=${lab.host}\nexport TAVERNBENCH_API_KEY=${secret}`}</pre>
    </section>
  );
}

function KeyTable({ keys }: { keys: ListedKey[] }): ReactNode {
  const revoke = useMutation({ mutationFn: (id: string) => lab.revokeKey(id), onSuccess: refresh });
  const confirmRevoke = ({ id, label }: ApiKey) => {
    if (confirm(`Revoke “${label}”? Its active runs end at once.`)) revoke.mutate(id);
  };
  return (
    <div className="table">
      <ErrorNote error={revoke.error} />
      <table>
        <thead>
          <tr>
            <th>Label</th>
            <th>Created</th>
            <th>Status</th>
          </tr>
        </thead>
        <tbody>
          {keys.map((key) => (
            <tr key={key.id}>
              <td>{key.label}</td>
              <td>
                <Time at={key.created_at} />
              </td>
              <td>
                {key.revoked_at && !key.revocation_pending ? (
                  <span className="muted">
                    Revoked <Time at={key.revoked_at} />
                  </span>
                ) : (
                  <button type="button" disabled={revoke.isPending} onClick={() => confirmRevoke(key)}>
                    {key.revocation_pending ? "Finish revoking" : "Revoke"}
                  </button>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
