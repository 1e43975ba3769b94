import type { Breach } from "../../../core/diagnosis/goal.ts";
import { applyRule, type JudgedCall } from "../../../core/diagnosis/rules/check.ts";
import type { JsonObject } from "../../../core/protocol/json.ts";
import type { Rule } from "../../../core/protocol/rules.ts";
import type { TaskContext } from "../domain.ts";
import { argumentsOf, playReference, type ReferenceStep } from "../grade.ts";
import { toPlain } from "../python/values.ts";
import { recordsOf } from "../records.ts";
import type { Call, ServiceCase } from "./case.ts";

// A team's rules are run on the reference as on the agent, like a domain's own.

/** The steps of a task's reference as rules judge them. Its customer is taken to confirm everything. */
export function referenceCalls(context: TaskContext): (JudgedCall & { step: ReferenceStep })[] {
  return playReference(context, { withLookups: true }).steps.flatMap((step) =>
    step.actor === "user"
      ? []
      : {
          step,
          name: step.name,
          args: toPlain(argumentsOf(step)) as JsonObject,
          ok: step.status === "ok",
          before: recordsOf(context.tables, step.before),
          after: recordsOf(context.tables, step.changes),
          isConfirmed: () => true,
        },
  );
}

/**
 * The rules that a write of the reference breaks. A reference often leaves out lookups, so it is not held to a rule about
 * earlier calls.
 */
export function teamBreachesOfStep(run: ServiceCase, name: string, written: string): Breach[] {
  const rules = run.teamRules.filter((rule) => rule.forbid && !isAboutTheConversation(rule));
  const calls = rules.length > 0 ? referenceCalls(run) : [];
  return rules
    .filter((rule) =>
      applyRule(rule, calls).broken.some(({ step }) => step.name === name && step.arguments === written),
    )
    .map((rule) => breachOf(rule, name));
}

/** A rule about how a change came about does not explain why one that the task expects was made wrongly. */
export function teamBreachesOfCall(run: ServiceCase, call: Call, isExpected: boolean): Breach[] {
  return run.brokenRules
    .filter(({ rule, sequence }) => sequence === call.sequence && !(isExpected && isAboutTheConversation(rule)))
    .map(({ rule }) => breachOf(rule, call.name));
}

function isAboutTheConversation({ forbid = "" }: Rule): boolean {
  return /(?<![.\w"'])(?:calls|confirmed)\b/.test(forbid);
}

function breachOf({ code, policy }: Rule, tool: string): Breach {
  return {
    code,
    title: `Breaks the rule ${code}`,
    what: `called ${tool} despite the rule “${policy.replace(/\.$/, "")}”`,
    clause: policy,
  };
}
