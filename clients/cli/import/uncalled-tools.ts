import { placeOf } from "../../../core/diagnosis/rules/check.ts";
import type { Rule } from "../../../core/protocol/rules.ts";
import { notice } from "../output.ts";

/** A log that lists no tools cannot tell a mistyped name from a tool that was never needed, so the reader must. */
export function noticeUncalledTools(rules: Rule[], known: { name: string }[]): void {
  for (const rule of rules) {
    const uncalled = rule.tools?.filter((name) => !known.some((tool) => tool.name === name)) ?? [];
    if (uncalled.length > 0)
      notice(
        `${placeOf(rule)} names ${uncalled.join(" and ")}, which no run called. The log does not list its tools, so check the spelling.`,
      );
  }
}
