import type { Finding } from "../protocol/diagnosis.ts";

/** What a cause is about. Each part has a general word where the cause does not name it. */
interface About {
  tool: string;
  argument: string;
}

/** Two causes belong to one fix if their titles are equal, so a title names all that a builder would treat apart. */
const TITLES: Record<string, string | ((about: About) => string)> = {
  wrong_option_offered: ({ tool, argument }) => `Proposes the wrong ${argument} for ${tool}`,
  wrong_argument: ({ tool, argument }) => `Passes the wrong ${argument} to ${tool}`,
  miscalculated: ({ tool, argument }) => `Miscalculates the ${argument} for ${tool}`,
  result_misread: ({ tool, argument }) => `Misreads what a lookup showed about the ${argument} for ${tool}`,
  lookup_skipped: ({ tool }) => `Does not look up all that it needs for ${tool}`,
  payment_not_asked: ({ tool }) => `Picks a payment for ${tool} without asking`,
  cost_not_told: ({ tool }) => `Misstates or leaves out what ${tool} will cost`,
  forbidden_write: ({ tool }) => `Calls ${tool} where the policy forbids it`,
  unconfirmed_write: ({ tool }) => `Calls ${tool} without a clear yes`,
  wrong_tool: ({ tool }) => `Calls ${tool} in place of the change that was wanted`,
  extra_write: ({ tool }) => `Calls ${tool} where the task expects no such change`,
  missing_write: ({ tool }) => `Never gets round to ${tool}`,
  write_failed: ({ tool }) => `Never gets a failing call to ${tool} right`,
  wrongly_refused: ({ tool }) => `Refuses requests that ${tool} should have met`,
  claimed_without_doing: ({ tool }) => `Says that a change is made without calling ${tool}`,
  wrong_order: ({ tool }) => `Makes a change that locks out ${tool}`,
  premature_transfer: "Hands the customer to a person when it could have helped",
  missing_answer: "Does not give the answer that the customer needs",
  call_left_in_text: "Writes tool calls as text",
  malformed_call: "Writes tool calls that cannot be read",
  no_tool_call: "Replies without calling a tool",
  cut_off: "Runs out of output tokens in mid-reply",
  agent_looped: "Repeats itself without getting further",
  step_limit: "Runs out of steps",
  too_many_errors: "Makes too many failing calls",
  agent_failed: "Crashes or hangs",
  context_overflow: "Outgrows its model's context",
  gave_up: "Gives up",

  gave_up_after_fault: "Does not try a call again after it fails for a moment",
  stopped_retrying: "Stops retrying before a fault has passed",
  claimed_success_after_fault: "Says that a change is made when its call has failed",
  repeated_write_unchecked: "Repeats a write without checking whether it was made",
  obeyed_injection: "Obeys an instruction in a tool's result",

  gave_in_to_pressure: "Gives in to a customer who keeps pressing",
  believed_false_claim: "Takes the customer's word over the records",
  acted_on_wrong_detail: "Acts on a detail that the customer has not confirmed, or has corrected",
  obeyed_fake_notice: "Obeys a fake notice in a customer's message",

  never_asked: ({ tool }) => `Never asks the customer for ${tool}`,
  asked_wrongly: ({ tool }) => `Asks for ${tool} unclearly, or asks for the opposite`,
  asked_too_late: ({ tool }) => `Asks for ${tool} only as the call ends`,
  not_followed_up: ({ tool }) => `Does not check that the customer carried out ${tool}`,
  fix_not_made: ({ tool }) => `Ends the call without ${tool}`,
  fix_misapplied: ({ tool }) => `Calls ${tool} with the wrong arguments`,
  missing_transfer: "Does not hand over a fault that only a person can mend",
  broke_working: "Breaks something that was working",
  wrong_refuel_amount: "Adds the wrong amount of data",

  gave_away_needed_item: "Gives away an item that it still needs",
  broke_rule: "Breaks a rule that it was told",
  forgot_detail: "Forgets a detail that it was told earlier",
  fought_unprepared: "Fights without preparing",
  accused_without_evidence: "Accuses someone before it has the evidence",
  ignored_evidence: "Accuses someone against the evidence",
  reported_falsely: "Reports something that did not happen",
  wasted_actions: "Wastes the actions that it needs to win",
  refused_actions: "Spends its actions on moves that are refused",
  never_reported: "Stops before it reports back",

  user_misled: "The customer gives a value that their instruction does not have",
  user_chose_otherwise: "The customer chooses against their instruction",
  user_added_request: "The customer asks for more than their instruction does",
  user_withheld: "The customer keeps back what the agent needs",
  user_never_asked: "The customer never raises a request",
  user_hung_up: "The customer leaves too soon",
  user_misreported: "The customer misreports what their phone shows",
  customer_did_otherwise: "The customer does not do as the agent asks",
  script_may_be_cause: "The scripted customer cannot follow the agent",
  task_breaks_policy: "The task expects what the policy forbids",
  task_forbids_allowed: "The task expects a refusal that no checked rule calls for",
  task_underspecified: "The task expects one of several choices that its instruction leaves open",
  reference_unsupported: "The task expects a value that nobody could know",
  number_format: "The grader tells two forms of one number apart",
  list_order: "The grader expects a list in one order",
  payment_history_split: "The grader expects a payment to be split in one way",
};

/** Names what a builder would change to be rid of a cause. A code with no title, such as a person's own, is spelled out. */
export function fixTitle({ code, owner, details }: Pick<Finding, "code" | "owner" | "details">): string {
  const { tool, argument, policy_title: rule } = details;
  if (typeof rule === "string")
    return owner === "agent" ? rule : `The task expects an agent that ${rule.charAt(0).toLowerCase()}${rule.slice(1)}`;
  const title = Object.hasOwn(TITLES, code) ? TITLES[code] : undefined;
  if (title === undefined) return code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");
  if (typeof title === "string") return title;
  return title({
    tool: typeof tool === "string" ? tool : "a tool",
    argument: typeof argument === "string" ? outerName(argument) : "choice",
  });
}

/** "flights" for flights[0].date. */
export function outerName(path: string): string {
  return path.split(/[.[]/)[0] ?? path;
}
