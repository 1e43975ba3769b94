import { diagnose } from "../../core/diagnosis/diagnose.ts";
import { checkRules, resultsOfVerdicts, withJudged } from "../../core/diagnosis/rules/check.ts";
import { UNKNOWN_TURN_TOKENS } from "../../core/episode/lab-turn.ts";
import { replay } from "../../core/episode/replay.ts";
import type { RuleResults } from "../../core/protocol/diagnosis.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import type { Rule, RuleVerdict } from "../../core/protocol/rules.ts";
import { actionsOf, type TraceEntry } from "../../core/protocol/trace.ts";
import { readUsage, sumTokens } from "../../core/protocol/usage.ts";
import { tokenLimits } from "../../models/offer.ts";
import { REGISTRY } from "../../scenarios/registry.ts";
import { requireBudget } from "../../store/budget.ts";
import { connect } from "../../store/database.ts";
import { loadScenario } from "../../store/load-scenario.ts";
import { readReviews, saveJudgedRules, settleCause } from "../../store/reviews.ts";
import { chargeAccount } from "../../store/spend.ts";
import { requireUsable } from "../conditions.ts";
import type { Context } from "../env.ts";
import { readIntactTrace } from "../evidence.ts";
import { findRun, requireEnded, requireStored } from "../find-run.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";

export const checkRulesEndpoint: Endpoint = endpoint(ROUTES.checkRules, async ({ c, db, caller, id, read }) => {
  const found = await findRun(c.env, caller, id);
  const { run } = found;
  const sent = (await read()).body.rules;
  requireEnded(run, "A check of rules");
  const [trace, scenario] = [await readIntactTrace(found), await loadScenario(db, REGISTRY, run)];
  if (sent) requireUsable(sent, scenario, run.deterministic_inputs);
  const rules = sent ?? run.deterministic_inputs.rules ?? [];
  const { findings, checks } = checkRules(rules, replay(scenario, run, trace), scenario);
  const judge = (some: Rule[]) => askJudge(c, caller.accountId, some, trace);
  const forJudge = rules.filter((rule) => rule.judge);
  if (sent || forJudge.length === 0) return withJudged({ findings, checks }, await judge(forJudge));

  requireStored(found);
  const earlier = (await readReviews(db, id)).judgedRules ?? { findings: [], checks: [] };
  const decided = earlier.checks.filter(({ status }) => status !== "not_checked");
  const more = await judge(forJudge.filter(({ code }) => !decided.some(({ name }) => name === code)));
  const judged = {
    findings: [...earlier.findings, ...(more?.findings ?? [])],
    checks: [...decided, ...(more?.checks ?? [])],
  };
  if (more) await saveJudgedRules(db, id, judged);
  await settleCause(db, id, diagnose(run, trace, scenario));
  return withJudged({ findings, checks }, judged);
});

/** Returns undefined if there is nothing to ask, or no judge. A judge that fails leaves the rules not checked. */
async function askJudge(
  c: Context,
  accountId: string,
  rules: Rule[],
  trace: TraceEntry[],
): Promise<RuleResults | undefined> {
  const model = c.env.JUDGE_MODEL;
  if (!model || rules.length === 0) return undefined;
  const db = connect(c.env.DB);
  const { perRun, perMonth } = tokenLimits(c.env);
  await requireBudget(db, accountId, perMonth, perRun);
  // The import is lazy because the providers' packages are slow to load.
  const { rulesTurn } = await import("../../models/model-turns.ts");
  const request = { actions: actionsOf(trace), signal: c.req.raw.signal, tokensLeft: async () => perRun };
  const turn = await rulesTurn(c.env, model, rules, request);
  const [answer] = "requests" in turn ? turn.requests : [];
  await chargeAccount(db, accountId, sumTokens(readUsage(answer?.usage)) ?? UNKNOWN_TURN_TOKENS);
  const reason = ("detail" in turn && turn.detail) || "The judge failed.";
  const unanswered = rules.map(
    ({ code }): RuleVerdict => ({ code, status: "not_checked", action_sequence: null, quote: null, reason }),
  );
  return resultsOfVerdicts(rules, (answer?.verdicts as RuleVerdict[] | undefined) ?? unanswered);
}
