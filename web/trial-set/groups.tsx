import { type ReactNode, use } from "react";
import { Link } from "wouter";
import type { Group } from "../../core/protocol/report.ts";
import { CodeTitles } from "./code-titles.ts";

interface Props {
  title: string;
  groups: Group[];
  /** Returns the URL of the list of a group's runs. */
  linkTo(group: Group): string;
}

/** Shows failure causes or policy findings as a bar chart, in the report's order. */
export function GroupsCard({ title, groups, linkTo }: Props): ReactNode {
  const titles = use(CodeTitles);
  if (groups.length === 0) return null;
  const maxCount = Math.max(...groups.map(({ count }) => count));
  return (
    <section className="card stack" aria-label={title}>
      <h2>{title}</h2>
      <ul className="rows groups">
        {groups.map((group) => (
          <li key={group.code}>
            <GroupLabel name={titles.get(group.code)} code={group.code} count={group.count} href={linkTo(group)} />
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
  /** In plain words. Without it, the code stands alone. */
  name: string | undefined;
  code?: string;
  count: number;
  href: string;
}

/** A bar's name and its count, as one link to its runs. */
export function GroupLabel({ name, code, count, href }: LabelProps): ReactNode {
  return (
    <Link href={href} className="group-label">
      <div>
        <span className={name ? undefined : "mono"}>{name ?? code}</span> {name && code && <code>{code}</code>}
      </div>{" "}
      <span>{count}</span>
    </Link>
  );
}
