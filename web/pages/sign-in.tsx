import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode, SubmitEvent } from "react";
import { MIN_PASSWORD_CHARS } from "../../protocol/account.ts";
import { lab, setAccount } from "../api.ts";
import { ErrorNote, Loaded } from "../components/loaded.tsx";

export function SignInPage(): ReactNode {
  const setup = useQuery({ queryKey: ["setup"], queryFn: () => lab.needsFirstAccount(), gcTime: 0 });
  return (
    <section className="card narrow">
      <title>Sign in · TavernBench</title>
      <Loaded query={setup}>{(firstAccount) => <SignInForm firstAccount={firstAccount} />}</Loaded>
    </section>
  );
}

function SignInForm({ firstAccount }: { firstAccount: boolean }): ReactNode {
  const signIn = useMutation({
    mutationFn: (form: FormData) => {
      const credentials = { username: String(form.get("username")), password: String(form.get("password")) };
      return firstAccount
        ? lab.setUp({ ...credentials, setup_secret: String(form.get("setup_secret")) })
        : lab.signIn(credentials);
    },
    onSuccess: setAccount,
  });
  const submit = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    signIn.mutate(new FormData(event.currentTarget));
  };

  return (
    <form className="stack" method="post" onSubmit={submit}>
      <h1>{firstAccount ? "Create the operator's account" : "Sign in"}</h1>
      {firstAccount && (
        <label>
          The lab's SETUP_SECRET
          <input name="setup_secret" type="password" autoComplete="off" required />
        </label>
      )}
      <label>
        Username
        <input name="username" autoComplete="username" autoCapitalize="none" required />
      </label>
      <label>
        {firstAccount ? `Password, of ${MIN_PASSWORD_CHARS} characters or more` : "Password"}
        <input
          name="password"
          type="password"
          autoComplete={firstAccount ? "new-password" : "current-password"}
          minLength={firstAccount ? MIN_PASSWORD_CHARS : undefined}
          required
        />
      </label>
      <ErrorNote error={signIn.error} />
      <button type="submit" className="primary" disabled={signIn.isPending}>
        {firstAccount ? "Create account" : "Sign in"}
      </button>
      {!firstAccount && location.protocol === "http:" && (
        <p className="muted">
          If the <code>tavernbench</code> command started this lab, there is no password. Run{" "}
          <code>npx tavernbench open</code> for a link that signs you in.
        </p>
      )}
    </form>
  );
}
