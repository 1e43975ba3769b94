import type { Finding } from "../../../../core/protocol/diagnosis.ts";
import type { Changes } from "../../database.ts";
import { type Call, finding } from "../../diagnosis/case.ts";
import { holds } from "../../environment.ts";
import { argumentsOf } from "../../grade.ts";
import { asDict, equal, fromPlain } from "../../python/values.ts";
import { callTool } from "../../tool.ts";
import { situationOf, wantedRefuelGb } from "../situation.ts";
import { describeMade, type PhoneCase } from "./case.ts";
import { faultsIn, mend } from "./faults.ts";

/** No tool removes data or makes a bill overdue again. Every other change that an assertion can see has a way back. */
const IRREVERSIBLE = ["refuel_data", "send_payment_request", "make_payment"];
/** Each call that is tried costs a few replays. A run with more has its later ones go untried. */
const MAX_CALLS_TRIED = 20;

/** The first call that cannot be taken back, and that put out of reach an assertion which the run then failed. */
export function findPointOfNoReturn(run: PhoneCase): Finding | null {
  const failed = (run.task.assertions ?? []).filter((assertion) => !holds(run, run.final.changes, assertion));
  if (failed.length === 0) return null;
  const withinReach = (from: Changes, until: number) => {
    const ends = continuations(run, from, until);
    return failed.filter((assertion) => ends.some((end) => holds(run, end, assertion)));
  };
  const tried = run.allCalls.filter(({ name, before, after }) => IRREVERSIBLE.includes(name) && before !== after);
  for (const call of tried.slice(0, MAX_CALLS_TRIED)) {
    const kept = withinReach(call.after, call.sequence);
    const lost = withinReach(call.before, call.sequence - 1).find((assertion) => !kept.includes(assertion));
    if (lost) return damageAt(call, lost.name);
  }
  return null;
}

function damageAt(call: Call, assertion: string): Finding {
  const code = assertion === "assert_data_refueling_amount" ? "wrong_refuel_amount" : "extra_write";
  const message = `After action ${call.sequence}, ${describeMade(call)}, the rest of the task's reference can no longer meet ${assertion}, and no tool takes that call back.`;
  // The customer can pay only what the agent has requested, so a payment is the agent's too.
  return finding(code, call.sequence, message, { basis: "proved", tool: call.name });
}

/** The states that the run could go on to: by doing nothing, by the rest of the reference, and by mending what is left. */
function continuations(run: PhoneCase, from: Changes, until: number): Changes[] {
  const made = run.allCalls.filter(({ ok, sequence }) => ok && sequence <= until);
  const rest = run.task.actions
    .filter((action) => !made.some(({ name, given }) => name === action.name && equal(given, argumentsOf(action))))
    .reduce((changes, action) => callTool(run, changes, action.name, argumentsOf(action), action.actor).changes, from);
  const mended = [from, rest].map((changes) => {
    const toppedUp = topUp(run, changes);
    return mend(run, toppedUp, faultsIn(situationOf(run, toppedUp)));
  });
  return [from, rest, ...mended];
}

function topUp(run: PhoneCase, changes: Changes): Changes {
  const { account } = situationOf(run, changes);
  const gb_amount = (wantedRefuelGb(run) ?? 0) - (account?.line.data_refueling_gb ?? 0);
  if (!account || gb_amount <= 0) return changes;
  const given = { customer_id: account.customer.customer_id, line_id: account.line.line_id, gb_amount };
  return callTool(run, changes, "refuel_data", asDict(fromPlain(given))).changes;
}
