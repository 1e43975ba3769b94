import type { ReactNode } from "react";
import { useLocation } from "wouter";
import type { Account } from "../../core/protocol/account.ts";
import { lab, setAccount } from "../api.ts";
import { Field, Form, NewPasswordField } from "../components/controls.tsx";
import { PageTitle } from "../components/labels.tsx";

const USERNAME = <Field label="Username" name="username" autoComplete="username" autoCapitalize="none" />;

/** `first` is for a lab that has no account yet. */
export function SignInPage({ first }: { first: boolean }): ReactNode {
  if (first) return <FirstAccountPage />;
  return (
    <Gate title="Sign in">
      <Form
        action="Sign in"
        send={(field) => lab.signIn({ username: field("username"), password: field("password") })}
        onDone={setAccount}
      >
        {USERNAME}
        <Field label="Password" name="password" type="password" autoComplete="current-password" />
      </Form>
      {location.protocol === "http:" ? (
        <p className="muted">
          If the <code>tavernbench</code> command started this lab, there is no password. Run{" "}
          <code>npx tavernbench open</code> for a link that signs you in.
        </p>
      ) : (
        <p className="muted">There is no open sign-up. The lab's operator gives out invitations and reset links.</p>
      )}
    </Gate>
  );
}

function FirstAccountPage(): ReactNode {
  const enter = useEntrance();
  const inLink = linkSecret();
  return (
    <Gate title="Create the operator's account">
      <Form
        action="Create account"
        send={(field) =>
          lab.setUp({
            setup_secret: inLink || field("secret"),
            username: field("username"),
            password: field("password"),
          })
        }
        onDone={enter}
      >
        {!inLink && <Field label="The lab's SETUP_SECRET" name="secret" type="password" autoComplete="off" />}
        {USERNAME}
        <NewPasswordField />
      </Form>
    </Gate>
  );
}

export function JoinPage(): ReactNode {
  const enter = useEntrance();
  return (
    <Gate title="Create your account">
      <Form
        action="Create account"
        send={(field) => lab.join({ secret: linkSecret(), username: field("username"), password: field("password") })}
        onDone={enter}
      >
        {USERNAME}
        <NewPasswordField />
      </Form>
    </Gate>
  );
}

export function ResetPage(): ReactNode {
  const enter = useEntrance();
  return (
    <Gate title="Choose a new password">
      <Form
        action="Set password"
        send={(field) => lab.resetPassword({ secret: linkSecret(), password: field("password") })}
        onDone={enter}
      >
        <NewPasswordField />
      </Form>
    </Gate>
  );
}

function Gate({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="card narrow stack">
      <PageTitle>{title}</PageTitle>
      <h1>{title}</h1>
      {children}
    </section>
  );
}

/** A link's secret is its fragment, which a browser sends to no server and so to no log. */
function linkSecret(): string {
  return location.hash.slice(1);
}

/** Signs in, and takes the spent secret out of the address bar. */
function useEntrance(): (account: Account) => void {
  const [, navigate] = useLocation();
  return (account) => {
    setAccount(account);
    navigate("/runs", { replace: true });
  };
}
