import type { ReactNode } from "react";
import type { Account } from "../../core/protocol/account.ts";
import { lab, setAccount } from "../api.ts";
import { ActionButton, Field, Form, NewPasswordField } from "../components/controls.tsx";

export function Security({ account }: { account: Account }): ReactNode {
  return (
    <div className="columns">
      <section className="card stack" aria-label="Password">
        <h2>{account.has_password ? "Change your password" : "Set a password"}</h2>
        <p className="muted">
          This signs out your other browsers and your command-line logins. Your API keys keep working.
        </p>
        <Form
          action="Save password"
          send={(field) => lab.changePassword({ current_password: field("current"), password: field("password") })}
          ifUnsure="If the old password no longer works, use the new one."
          onDone={setAccount}
          done={() => <output>Your password has been saved.</output>}
        >
          <input hidden readOnly autoComplete="username" value={account.username} />
          {account.has_password && (
            <Field label="Current password" name="current" type="password" autoComplete="current-password" />
          )}
          <NewPasswordField />
        </Form>
      </section>
      <section className="card stack" aria-label="Sessions">
        <h2>Sessions</h2>
        <p className="muted">
          This ends every session of the account, also this one, and every command-line login. Your API keys keep
          working.
        </p>
        <ActionButton act={() => lab.signOut({ everywhere: true })} onDone={() => setAccount(null)}>
          Sign out everywhere
        </ActionButton>
      </section>
    </div>
  );
}
