import type { ReactNode } from "react";
import type { ListedKey } from "../../core/protocol/account.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { lab, refresh } from "../api.ts";
import { ActionButton, Field, Form } from "../components/controls.tsx";
import { Time } from "../components/labels.tsx";
import { Paged } from "../components/paged.tsx";
import { Table } from "../components/table.tsx";
import { ShownOnce } from "./shown-once.tsx";

export function Keys(): ReactNode {
  return (
    <>
      <p className="muted">
        A key reaches only the runs that it starts. A login, from <code>tavernbench login</code>, sees all of your runs.
        Revoking either ends the active runs that it started, unscored.
      </p>
      <Form
        action="Create key"
        className="inline"
        send={(field) => lab.createKey(field("label"))}
        onDone={refresh("keys")}
        done={({ key, secret }) => (
          <ShownOnce
            label="New key"
            text={secret && `export TAVERNBENCH_HOST=${lab.host}\nexport TAVERNBENCH_API_KEY=${secret}`}
          >
            Copy the secret of <strong>{key.label}</strong> now.
          </ShownOnce>
        )}
      >
        <Field label="Label" name="label" maxLength={LIMITS.labelChars} placeholder="What will use it" />
      </Form>
      <Paged
        queryKey={["keys"]}
        load={(cursor) => lab.listKeys({ cursor })}
        itemsOf={({ keys }) => keys}
        empty={<p>You have no keys yet.</p>}
      >
        {(keys) => (
          <Table
            label="Keys"
            stacks
            rows={keys}
            keyOf={({ id }) => id}
            columns={[
              [
                "Label",
                ({ label, is_login }) => (
                  <>
                    {label} {is_login && <span className="badge">login</span>}
                  </>
                ),
              ],
              ["Created", ({ created_at }) => <Time at={created_at} />],
              ["Status", statusCell],
            ]}
          />
        )}
      </Paged>
    </>
  );
}

function statusCell({ id, label, revoked_at, revocation_pending }: ListedKey): ReactNode {
  return revoked_at && !revocation_pending ? (
    <span className="muted">
      Revoked <Time at={revoked_at} />
    </span>
  ) : (
    <ActionButton
      question={`Revoke “${label}”? Its active runs end at once.`}
      act={() => lab.revokeKey(id).finally(refresh("keys"))}
    >
      {revocation_pending ? "Finish revoking" : "Revoke"}
    </ActionButton>
  );
}
