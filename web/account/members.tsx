import { type ReactNode, useState } from "react";
import type { Account, NewLink } from "../../core/protocol/account.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { lab, refresh } from "../api.ts";
import { ActionButton, Field, Form } from "../components/controls.tsx";
import { Time } from "../components/labels.tsx";
import { Paged } from "../components/paged.tsx";
import { Table } from "../components/table.tsx";
import { ShownOnce } from "./shown-once.tsx";

const LINK_KINDS = {
  invitation: { name: "Invitation", path: "/join" },
  password_reset: { name: "Password reset", path: "/reset" },
};

export function Members({ account: operator }: { account: Account }): ReactNode {
  const [newLink, setNewLink] = useState<NewLink>();
  const showLink = (link: NewLink | undefined) => {
    setNewLink(link);
    return refresh("links")();
  };
  return (
    <>
      <p className="muted">
        The lab sends no mail. Pass a link on yourself, in private: whoever has it can use it, once.
      </p>
      <Form action="Invite" className="inline" send={(field) => lab.invite(field("label"))} onDone={showLink}>
        <Field label="Label" name="label" maxLength={LIMITS.labelChars} placeholder="To remember it by" />
      </Form>
      {newLink && (
        <ShownOnce
          label="New link"
          text={newLink.secret && `${lab.host}${LINK_KINDS[newLink.link.kind].path}#${newLink.secret}`}
        >
          Copy the link for <strong>{newLink.link.label}</strong> now.
        </ShownOnce>
      )}
      <Paged
        queryKey={["links"]}
        load={(cursor) => lab.listLinks({ cursor })}
        itemsOf={({ links }) => links}
        empty={<p>No link is waiting to be used.</p>}
      >
        {(links) => (
          <Table
            label="Unused links"
            stacks
            rows={links}
            keyOf={({ id }) => id}
            columns={[
              ["Unused link", ({ kind }) => LINK_KINDS[kind].name],
              ["For", ({ label }) => label],
              ["Expires", ({ expires_at }) => <Time at={expires_at} />],
              [
                "Action",
                ({ id }) => (
                  <ActionButton
                    act={() => lab.cancelLink(id)}
                    onDone={() => showLink(newLink?.link.id === id ? undefined : newLink)}
                  >
                    Cancel
                  </ActionButton>
                ),
              ],
            ]}
          />
        )}
      </Paged>
      <Paged
        queryKey={["accounts"]}
        load={(cursor) => lab.listAccounts({ cursor })}
        itemsOf={({ accounts }) => accounts}
        empty={null}
      >
        {(accounts) => (
          <Table
            label="Accounts"
            stacks
            rows={accounts}
            keyOf={({ id }) => id}
            columns={[
              [
                "Account",
                ({ username, role, disabled_at }) => (
                  <>
                    {username} {role === "operator" && <span className="badge">operator</span>}
                    {disabled_at && <span className="badge failed">disabled</span>}
                  </>
                ),
              ],
              ["Joined", ({ created_at }) => <Time at={created_at} />],
              [
                "Action",
                (account) => (
                  <div className="inline">
                    {!account.disabled_at && (
                      <ActionButton act={() => lab.createResetLink(account.id).then(showLink)}>
                        Make a reset link
                      </ActionButton>
                    )}
                    {account.id !== operator.id && <DisableButton account={account} />}
                  </div>
                ),
              ],
            ]}
          />
        )}
      </Paged>
    </>
  );
}

function DisableButton({ account: { id, username, disabled_at } }: { account: Account }): ReactNode {
  const question = `Disable “${username}”? Its keys, logins, sessions, reset links and active runs end for good. Its stored runs are kept, and you can enable it again.`;
  return (
    <ActionButton
      question={disabled_at ? undefined : question}
      act={() =>
        lab.setDisabled(id, !disabled_at).finally(() => Promise.all([refresh("accounts")(), refresh("links")()]))
      }
    >
      {disabled_at ? "Enable" : "Disable"}
    </ActionButton>
  );
}
