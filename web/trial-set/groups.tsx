import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Group } from "../../core/protocol/report.ts";
import { runPath } from "../../core/protocol/site-paths.ts";
import { counted } from "../../core/protocol/wording.ts";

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
            <GroupLabel name={group.code} count={group.count} href={linkTo(group)} className="mono" />
            <svg height="8" width="100%" aria-hidden="true">
              <rect width={`${(100 * group.count) / maxCount}%`} height="8" rx="2" />
            </svg>
          </li>
        ))}
      </ul>
    </section>
  );
}

interface LabelProps {
  name: string;
  count: number;
  href: string | undefined;
  className?: string;
}

/** A bar's name and its count of runs. Given an address, each of them leads there. */
export function GroupLabel({ name, count, href, className }: LabelProps): ReactNode {
  return (
    <>
      <div className={className}>{href ? <Link href={href}>{name}</Link> : name}</div>
      <span>
        {href ? (
          <Link href={href} aria-label={`${counted(count, "run")}: ${name}`}>
            {count}
          </Link>
        ) : (
          count
        )}
      </span>
    </>
  );
}
