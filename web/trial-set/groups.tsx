import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Group } from "../../core/protocol/report.ts";
import { runPath } from "../../core/protocol/site-paths.ts";

interface Props {
  title: string;
  groups: Group[];
  /** Returns the URL that a group links to. The default is the group's first run. */
  linkTo?(group: Group): string;
}

/** Shows failure causes or policy findings as a bar chart, in the report's order. */
export function GroupsCard({ title, groups, linkTo = ({ run_ids }) => runPath(String(run_ids[0])) }: Props): ReactNode {
  if (groups.length === 0) return null;
  const maxCount = Math.max(...groups.map(({ count }) => count));
  return (
    <section className="card stack" aria-label={title}>
      <h2>{title}</h2>
      <ul className="rows groups">
        {groups.map((group) => (
          <li key={group.code}>
            <Link href={linkTo(group)} className="mono">
              {group.code}
            </Link>
            <span>{group.count}</span>
            <svg height="8" width="100%" aria-hidden="true">
              <rect width={`${(100 * group.count) / maxCount}%`} height="8" rx="2" />
            </svg>
          </li>
        ))}
      </ul>
    </section>
  );
}
