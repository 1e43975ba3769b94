import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Account } from "../../core/protocol/account.ts";
import type { LoginRequest } from "../../core/protocol/login.ts";
import { lab } from "../api.ts";
import { ActionButton, Field, Form } from "../components/controls.tsx";
import { Facts, Time } from "../components/labels.tsx";
import { AuthCard } from "./sign-in.tsx";

/** Where an owner approves or denies `tavernbench login`. */
export function LoginPage({ account }: { account: Account }): ReactNode {
  const [request, setRequest] = useState<LoginRequest>();
  const [isApproved, setApproved] = useState<boolean>();
  if (!request) {
    return (
      <AuthCard title="Log in from the command line">
        <p className="muted">
          Enter the code that <code>tavernbench login</code> shows in your own terminal. Never enter one that somebody
          sent you.
        </p>
        <Form
          action="Continue"
          ifUnsure={null}
          send={(field) => lab.findLoginRequest(field("code"))}
          onDone={setRequest}
        >
          <Field
            label="Code"
            name="code"
            placeholder="XXXX-XXXX"
            autoComplete="off"
            autoCapitalize="characters"
            spellCheck={false}
          />
        </Form>
      </AuthCard>
    );
  }
  if (isApproved !== undefined) {
    return (
      <AuthCard title={isApproved ? "Login approved" : "Login denied"}>
        <output>
          {isApproved ? (
            <>
              Go back to your terminal. You can revoke this login under <Link href="/account/keys">API keys</Link>.
            </>
          ) : (
            "The command got no access, and its code no longer works."
          )}
        </output>
      </AuthCard>
    );
  }

  const decide = (approve: boolean) => lab.decideLogin(request.code, approve).then(() => setApproved(approve));
  return (
    <AuthCard title="Approve this login?">
      <Facts
        rows={[
          ["Calls itself", request.label],
          [
            "From",
            `${request.address}, ${request.same_address ? "the same address as this browser" : "which is not this browser's address"}`,
          ],
          ["Asked", <Time key="asked" at={request.created_at} />],
          ["Account", account.username],
        ]}
      />
      <p>
        It will be able to read, label, export, fork and retest every run of this account, and do what an API key can.
        It cannot change the study, keys, members or your password.
      </p>
      <div className="inline">
        <ActionButton className="primary" act={() => decide(true)}>
          Approve
        </ActionButton>
        <ActionButton act={() => decide(false)}>Deny</ActionButton>
      </div>
    </AuthCard>
  );
}
