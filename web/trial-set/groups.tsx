import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Group } from "../../protocol/report.ts";
import { runPath } from "../../protocol/site-paths.ts";

/** Causes or policy findings, in the report's order. Each leads to one of its runs. */
export function GroupsCard({ title, groups }: { title: string; groups: Group[] }): ReactNode {
  if (groups.length === 0) return null;
  const most = Math.max(...groups.map(({ count }) => count));
  return (
    <section className="card stack" aria-label={title}>
      <h2>{title}</h2>
      <ul className="rows groups">
        {groups.map(({ code, count, run_ids: [runId] }) => (
          <li key={code}>
            <code>{runId ? <Link href={runPath(runId)}>{code}</Link> : code}</code>
            <span>{count}</span>
            <svg height="8" width="100%" aria-hidden="true">
              <rect width={`${(100 * count) / most}%`} height="8" rx="2" />
            </svg>
          </li>
        ))}
      </ul>
    </section>
  );
}
