import type { Records, ReplayedEpisode } from "../../episode/capabilities.ts";
import type { Scenario } from "../../episode/scenario.ts";
import type { Check, Finding, Quote, RuleResults } from "../../protocol/diagnosis.ts";
import type { Rule, RuleVerdict } from "../../protocol/rules.ts";
import { clipped, counted } from "../../protocol/wording.ts";
import { quoteCall } from "../candidate.ts";
import { findConsentFault } from "../consent.ts";
import { transcriptOf } from "../transcript.ts";
import { breaks, type CallFacts, StepBudget } from "./cel.ts";

/** A call as a rule judges it, whether the agent made it or a task's reference lists it. */
export interface JudgedCall extends Pick<CallFacts, "args" | "before" | "after"> {
  name: string;
  ok: boolean;
  isConfirmed(): boolean;
}

const NO_RECORDS: Records = { tables: () => [], has: () => false, ids: () => [], get: () => undefined };
const NO_VERDICT = "It needs a judge, and has no verdict from one.";

/** The calls that break a CEL rule, and the first on which it could not be worked out. A call that failed did nothing. */
export function applyRule<Judged extends JudgedCall>(
  { tools, forbid }: Rule,
  calls: Judged[],
): { broken: Judged[]; failure?: { call: Judged; error: string } } {
  const budget = new StepBudget();
  const facts = calls.map(({ name, args, ok }) => ({ name, args, ok }));
  const result: ReturnType<typeof applyRule<Judged>> = { broken: [] };
  for (const [index, call] of calls.entries()) {
    if (!forbid || !call.ok || (tools && !tools.includes(call.name))) continue;
    const { args, before, after, isConfirmed } = call;
    const answer = breaks(
      forbid,
      { args, before, after, calls: facts.slice(0, index), confirmed: isConfirmed() },
      budget,
    );
    if ("error" in answer) result.failure ??= { call, error: answer.error };
    else if (answer.broken) result.broken.push(call);
  }
  return result;
}

/** Checks the agent's calls against a team's rules. A rule for a judge is left as not checked. */
export function checkRules<State>(
  rules: Rule[],
  { actions }: ReplayedEpisode<State>,
  { diagnostics }: Scenario<State>,
): RuleResults & Pick<ReplayedEpisode<State>, "brokenRules"> {
  if (rules.length === 0) return { findings: [], checks: [] };
  const recordsIn = (state: State) => diagnostics?.records?.(state) ?? NO_RECORDS;
  // A scenario may take a tool's name as the action itself.
  const asCalls = actions.map((action) =>
    action.request.action === "respond" ? action : { ...action, request: { ...action.request, action: "call_tool" } },
  );
  const run = transcriptOf(asCalls, (call, { before, after }) => ({
    ...call,
    args: call.arguments,
    before: recordsIn(before),
    after: recordsIn(after),
  }));
  const calls = run.calls.map((call) => {
    let confirmed: boolean | undefined;
    const isConfirmed = () => {
      confirmed ??= findConsentFault(run, call.sequence, ({ before, after }) => before !== after) === null;
      return confirmed;
    };
    return { ...call, isConfirmed };
  });

  const applied = rules.map((rule) => ({ rule, ...applyRule(rule, calls) }));
  return {
    brokenRules: applied.flatMap(({ rule, broken }) => broken.map(({ sequence }) => ({ rule, sequence }))),
    findings: applied
      .flatMap(({ rule, broken }) =>
        broken.map((call) => breachOf(rule, call.sequence, `called ${call.name}`, quoteCall(call), "rule")),
      )
      .sort((a, b) => Number(a.action_sequence) - Number(b.action_sequence)),
    checks: applied.map(({ rule, broken, failure }) => {
      if (rule.judge) return checkOf(rule, "not_checked", NO_VERDICT);
      if (failure) {
        const where = `${placeOf(rule)} could not be worked out at action ${failure.call.sequence}: ${failure.error}.`;
        return checkOf(rule, "not_checked", where);
      }
      return broken.length > 0
        ? checkOf(rule, "failed", `${counted(broken.length, "call")} broke it.`)
        : checkOf(rule, "passed", "No call broke it.");
    }),
  };
}

/** Words a judge's verdicts, whose quotes have been checked. */
export function resultsOfVerdicts(rules: Rule[], verdicts: RuleVerdict[]): RuleResults {
  const judged = rules.flatMap((rule) =>
    verdicts.filter(({ code }) => code === rule.code).map((one) => ({ rule, ...one })),
  );
  return {
    findings: judged.flatMap(({ rule, status, action_sequence, quote }) =>
      status === "failed" && action_sequence && quote
        ? breachOf(
            rule,
            action_sequence,
            `wrote “${clipped(quote, 200)}”`,
            { source: "action", action_sequence, quote },
            "model",
          )
        : [],
    ),
    checks: judged.map(({ rule, status, reason }) => checkOf(rule, status, reason)),
  };
}

/** Adds a judge's results to the others, in place of the checks that were waiting for them. */
export function withJudged<Results extends { findings: Finding[]; checks?: Check[] }>(
  results: Results,
  judged: RuleResults | undefined,
): Results {
  if (!judged) return results;
  const verdictOn = (check: Check) => check.rule && judged.checks.find(({ name }) => name === check.name);
  return {
    ...results,
    findings: [...results.findings, ...judged.findings],
    checks: results.checks?.map((check) => verdictOn(check) || check),
  };
}

/** Such as "The rule large_transfer, on line 4,". */
export function placeOf({ code, line }: Rule): string {
  return `The rule ${code}${line ? `, on line ${line},` : ""}`;
}

function breachOf({ code, policy }: Rule, at: number, what: string, quote: Quote, basis: Finding["basis"]): Finding {
  return {
    code,
    owner: "agent",
    action_sequence: at,
    message: `At action ${at}, the agent ${what}, against the rule “${policy}”`.toWellFormed(),
    basis,
    evidence: [quote, { source: "policy", action_sequence: null, quote: policy }],
    details: { policy: true },
  };
}

function checkOf({ code, policy }: Rule, status: Check["status"], why: string): Check {
  return { name: code, counts: false, status, message: `“${policy}” ${why}`.toWellFormed(), rule: true };
}
