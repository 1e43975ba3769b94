import type { ReactNode } from "react";
import { use } from "react";
import { useLocation } from "wouter";
import type { Account } from "../../core/protocol/account.ts";
import { lab, setAccount } from "../api.ts";
import { Command, LocalLab } from "../commands/command.tsx";
import { Field, Form, NewPasswordField } from "../components/controls.tsx";
import { PageTitle } from "../components/labels.tsx";

const TRY_SIGNING_IN = "Try signing in with the new password.";
const USERNAME_FIELD = <Field label="Username" name="username" autoComplete="username" autoCapitalize="none" />;

/** `first` is true when the lab has no account yet. The page then creates the operator's account instead. */
export function SignInPage({ first }: { first: boolean }): ReactNode {
  const isLocal = use(LocalLab) !== null;
  if (first) return <FirstAccountPage />;
  return (
    <AuthCard title="Sign in">
      <Form
        action="Sign in"
        ifUnsure={null}
        send={(field) => lab.signIn({ username: field("username"), password: field("password") })}
        onDone={setAccount}
      >
        {USERNAME_FIELD}
        <Field label="Password" name="password" type="password" autoComplete="current-password" />
      </Form>
      {isLocal ? (
        <>
          <p className="muted">This lab is on your machine, and has no password. For a link that signs you in:</p>
          <Command words={["open"]} />
        </>
      ) : (
        <p className="muted">There is no open sign-up. The lab's operator gives out invitations and reset links.</p>
      )}
    </AuthCard>
  );
}

function FirstAccountPage(): ReactNode {
  const completeSignIn = useCompleteSignIn();
  const secretFromLink = linkSecret();
  return (
    <AuthCard title="Create the operator's account">
      <Form
        action="Create account"
        ifUnsure={TRY_SIGNING_IN}
        send={(field) =>
          lab.setUp({
            setup_secret: secretFromLink || field("secret"),
            username: field("username"),
            password: field("password"),
          })
        }
        onDone={completeSignIn}
      >
        {!secretFromLink && <Field label="The lab's SETUP_SECRET" name="secret" type="password" autoComplete="off" />}
        {USERNAME_FIELD}
        <NewPasswordField />
      </Form>
    </AuthCard>
  );
}

export function JoinPage(): ReactNode {
  const completeSignIn = useCompleteSignIn();
  return (
    <AuthCard title="Create your account">
      <Form
        action="Create account"
        ifUnsure={TRY_SIGNING_IN}
        send={(field) => lab.join({ secret: linkSecret(), username: field("username"), password: field("password") })}
        onDone={completeSignIn}
      >
        {USERNAME_FIELD}
        <NewPasswordField />
      </Form>
    </AuthCard>
  );
}

export function ResetPage(): ReactNode {
  const completeSignIn = useCompleteSignIn();
  return (
    <AuthCard title="Choose a new password">
      <Form
        action="Set password"
        ifUnsure={TRY_SIGNING_IN}
        send={(field) => lab.resetPassword({ secret: linkSecret(), password: field("password") })}
        onDone={completeSignIn}
      >
        <NewPasswordField />
      </Form>
    </AuthCard>
  );
}

export function AuthCard({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="card narrow stack">
      <PageTitle>{title}</PageTitle>
      <h1>{title}</h1>
      {children}
    </section>
  );
}

/** A link carries its secret in the URL fragment, which browsers never send, so it reaches no server log. */
function linkSecret(): string {
  return location.hash.slice(1);
}

/** Returns a callback that records the signed-in account, and removes the used secret from the address bar. */
function useCompleteSignIn(): (account: Account) => void {
  const [, navigate] = useLocation();
  return (account) => {
    setAccount(account);
    navigate("/runs", { replace: true });
  };
}
