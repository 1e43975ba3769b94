import type { Scenario } from "../../episode/scenario.ts";
import type { Rule } from "../../protocol/rules.ts";
import type { DeterministicInputs } from "../../protocol/run.ts";
import { clipped } from "../../protocol/wording.ts";
import { findCelFault, readsRecords, tablesNamedIn } from "./cel.ts";
import { placeOf } from "./check.ts";

const MAX_NAMES_SHOWN = 30;

/** Says why some rules cannot be used on a scenario. A rule with a mistyped name would never be broken. */
export function findRulesFault(rules: Rule[], scenario: Scenario, inputs: DeterministicInputs): string | null {
  const tools = scenario.briefing(inputs).tools.map(({ name }) => name);
  const tables = [...(scenario.diagnostics?.records?.(scenario.start(inputs)).tables() ?? [])];
  const faultOf = (rule: Rule) => {
    if (rules.find(({ code }) => code === rule.code) !== rule)
      return "has the code of an earlier rule. Give it its own";
    const fault = rule.forbid && findCelFault(rule.forbid);
    if (fault) return `has a mistake: ${fault}`;
    if (scenario.log && rule.forbid && readsRecords(rule.forbid))
      return "reads before or after, and a log has no database. Leave it out, or write it over args, calls and confirmed";
    return (
      unknown("tool", scenario.log?.listsTools === false ? [] : (rule.tools ?? []), tools) ??
      unknown("table", rule.forbid ? tablesNamedIn(rule.forbid) : [], tables)
    );
  };
  for (const rule of rules) {
    const fault = faultOf(rule);
    if (fault) return `${placeOf(rule)} ${fault}.`;
  }
  return null;
}

function unknown(what: string, named: string[], known: string[]): string | null {
  const name = named.find((one) => !known.includes(one));
  if (name === undefined) return null;
  const choices =
    known.length > 0 ? `Use one of ${known.slice(0, MAX_NAMES_SHOWN).join(", ")}` : `These runs have no ${what}s`;
  return `names the ${what} ${JSON.stringify(clipped(name, 60))}, which is not there. ${choices}`;
}
