import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import type { Account } from "../../core/protocol/account.ts";
import { lab, setAccount } from "../api.ts";
import { ActionButton } from "./controls.tsx";

const PUBLIC_LINKS = { "/open": "Open a file" };
const SIGNED_IN_LINKS = {
  "/runs": "Runs",
  "/trial-sets": "Trial sets",
  "/study": "Study",
  ...PUBLIC_LINKS,
  "/account": "Account",
};

/** `account` is undefined while the session is loading, and null when nobody is signed in. */
export function Masthead({ account }: { account: Account | null | undefined }): ReactNode {
  return (
    <header className="masthead">
      <Link href="/" className="brand">
        <img src="/icon.svg" alt="" width="22" height="22" />
        TavernBench
      </Link>
      <Navigation label="Main" links={account ? SIGNED_IN_LINKS : PUBLIC_LINKS} />
      {account === null && <Link href="/runs">Sign in</Link>}
      {account && (
        <>
          <span className="muted">{account.username}</span>
          <ActionButton act={() => lab.signOut()} onDone={() => setAccount(null)}>
            Sign out
          </ActionButton>
        </>
      )}
    </header>
  );
}

export function Navigation({ label, links }: { label: string; links: Record<string, string> }): ReactNode {
  const [path] = useLocation();
  return (
    <nav aria-label={label}>
      {Object.entries(links).map(([href, text]) => (
        <Link key={href} href={href} aria-current={path.startsWith(href) ? "page" : undefined}>
          {text}
        </Link>
      ))}
    </nav>
  );
}
