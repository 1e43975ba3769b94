import { sameJson } from "../protocol/canonical-json.ts";
import type { Conditions } from "../protocol/report.ts";

/** One way in which two sets did not face the same test. */
export interface Mismatch {
  warning: string;
  /** True if an upgrade of the lab alone brings it about. A saved baseline has to outlive that. */
  isUpgrade: boolean;
}

export function findMismatches(base: Conditions, other: Conditions, haveSameTasks: boolean): Mismatch[] {
  const differ = (read: (conditions: Conditions) => unknown) => !sameJson(read(base), read(other));
  // An older report names no judge or script, and nor does a set that needed none.
  const differIfKnown = (what: string, read: (conditions: Conditions) => string[] | undefined) => {
    const names = [base, other].map((conditions) => read(conditions)?.join(" and "));
    return names.every(Boolean) && differ(read) && `${what} (${names.join(", then ")})`;
  };
  const isSuccessor = !differ(({ scenario }) => [scenario.id, scenario.revision]);
  const builds = isSuccessor ? `scenario builds of one revision (${base.scenario.revision})` : "scenario builds";

  // A persona's revision follows its script's after a plus sign. A calm set has none to compare it with.
  const scriptsOf = ({ user_scripts }: Conditions) =>
    base.stress?.persona && other.stress?.persona ? user_scripts : user_scripts?.map((one) => one.split("+")[0] ?? one);

  const found: [what: string | false, isUpgrade?: boolean][] = [
    [differ(({ scenario }) => [scenario.id, scenario.build]) && builds, isSuccessor],
    [differ(({ dataset, split }) => [dataset, split]) && "data sets"],
    [differIfKnown("code for their tools", ({ domain }) => domain && [domain.tools_sha256.slice(0, 12)])],
    [differ(({ user }) => user) && "simulated users"],
    [differ(({ stress }) => stress ?? null) && "tool faults or difficult customers"],
    [differIfKnown("revisions of the scripted customer", scriptsOf), true],
    [differIfKnown("judges", ({ judges }) => judges)],
    [differ(({ max_actions }) => max_actions) && "action limits"],
    [!haveSameTasks && "tasks"],
  ];
  return found.flatMap(([what, isUpgrade = false]) =>
    what
      ? { warning: `The sets have different ${what}, so a difference may not be the agent's doing.`, isUpgrade }
      : [],
  );
}
