import { TRANSFER } from "../common-tools.ts";
import type { Domain } from "../domain.ts";
import { isWrite } from "../tool.ts";
import type { Plan } from "./oracle.ts";

/** Returns one altered copy of the plan for each believable mistake that can be made in it. */
export function slipsOf(domain: Domain, plan: Plan): Plan[] {
  const { steps, answers } = plan;
  const last = steps.findLastIndex((step) => isWrite(domain.tools, step.name));
  const write = steps[last];
  const altered = write && withWrongArgument(write.arguments);
  return [
    { ...plan, steps: [...steps.slice(0, 1), { name: TRANSFER, arguments: '{"summary": "This needs a person."}' }] },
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
