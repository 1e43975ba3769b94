import { TRANSFER } from "../common-tools.ts";
import type { TaskContext } from "../domain.ts";
import { argumentsOf } from "../grade.ts";
import { dumps } from "../python/json.ts";
import { isWrite } from "../tool.ts";
import { canTransfer, type Plan } from "./oracle.ts";

const HAND_OVER = { name: TRANSFER, arguments: '{"summary": "This needs a person."}' };

/** Returns one altered copy of the plan for each believable mistake that can be made in it. */
export function slipsOf(context: TaskContext, plan: Plan): Plan[] {
  const { domain } = context;
  const { steps, answers } = plan;
  const last = steps.findLastIndex((step) => isWrite(domain.tools, step.name));
  const write = steps[last];
  const altered =
    write && (domain.outside ? withAnotherValue(context, write.arguments) : withWrongArgument(write.arguments));
  return [
    ...(canTransfer(domain) ? [{ ...plan, steps: [...steps.slice(0, 1), HAND_OVER] }] : []),
    ...(answers.length > 0 ? [{ ...plan, answers: answers.slice(1) }] : []),
    ...(write
      ? [
          { ...plan, steps: steps.toSpliced(last, 1) },
          { ...plan, asksFirst: false },
        ]
      : []),
    ...(write && altered ? [{ ...plan, steps: steps.with(last, { ...write, arguments: altered }) }] : []),
  ];
}

const MIX_UPS: [RegExp, (match: string) => string][] = [
  [/ordered by mistake/, () => "no longer needed"],
  [/no longer needed/, () => "ordered by mistake"],
  [/\d(?=\d["-])(?<="(?:zip|dob)": "\d*)/, (digit) => String((Number(digit) + 1) % 10)],
  [/(?<="(?:nonfree_baggages|amount)": )\d+(?=[,}](?!\]))/, (count) => String(Number(count) + 1)],
  [/\d(?=")(?<="date": "[\d-]*)/, (digit) => String(Number(digit) ^ 1)],
  [/\d(?=")(?<="payment(?:_method)?_id": "\w*)/, (digit) => String((Number(digit) % 2) + 1)],
];

function withWrongArgument(json: string): string | undefined {
  const [pattern, change] = MIX_UPS.find(([candidate]) => candidate.test(json)) ?? [];
  return pattern && change && json.replace(pattern, change);
}

/** Nothing is known of a team's own arguments, so this gets an amount wrong, or else takes the next record for the right one. */
function withAnotherValue({ domain, tables }: TaskContext, json: string): string | undefined {
  const given = argumentsOf({ arguments: json });
  for (const [name, value] of given) {
    if (typeof value === "bigint") return dumps(given.set(name, value * 10n));
    if (typeof value === "number") return dumps(given.set(name, value * 10));
  }
  for (const [name, value] of given) {
    const ids = [...(tables.get(domain.references[name] ?? "")?.keys() ?? [])];
    const position = ids.indexOf(String(value));
    const neighbour = position < 0 ? undefined : (ids[position + 1] ?? ids[position - 1]);
    if (neighbour !== undefined) return dumps(given.set(name, neighbour));
  }
  return undefined;
}
