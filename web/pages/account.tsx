import type { ReactNode } from "react";
import { Redirect } from "wouter";
import type { Account } from "../../core/protocol/account.ts";
import { Datasets } from "../account/datasets.tsx";
import { Keys } from "../account/keys.tsx";
import { Members } from "../account/members.tsx";
import { Security } from "../account/security.tsx";
import { LabStatus } from "../account/status.tsx";
import { PageTitle } from "../components/labels.tsx";
import { Navigation } from "../components/masthead.tsx";

export function AccountPage({ account, section }: { account: Account; section: string }): ReactNode {
  const sections = [
    { path: "keys", title: "API keys", Content: Keys },
    { path: "datasets", title: "Data sets", Content: Datasets },
    { path: "security", title: "Password and sessions", Content: Security },
    { path: "status", title: "Status", Content: LabStatus },
    ...(account.role === "operator" ? [{ path: "members", title: "Members", Content: Members }] : []),
  ];
  const current = sections.find(({ path }) => path === section);
  if (!current) return <Redirect to="/account/keys" replace />;
  return (
    <div className="stack account">
      <PageTitle>{current.title}</PageTitle>
      <Navigation
        label="Account"
        links={Object.fromEntries(sections.map(({ path, title }) => [`/account/${path}`, title]))}
      />
      <h1>{current.title}</h1>
      <current.Content account={account} />
    </div>
  );
}
