import { fixTitle } from "./fix-titles.ts";

/** The codes that no fix is named after, and those whose fix reads badly without the name of its tool. */
const TITLES = new Map(
  Object.entries({
    wrong_option_offered: "Proposes the wrong option",
    wrong_argument: "Passes a wrong argument",
    miscalculated: "Miscalculates a value",
    result_misread: "Misreads what a lookup showed",
    lookup_skipped: "Does not look up all that it needs",
    payment_not_asked: "Picks a payment without asking",
    cost_not_told: "Misstates or leaves out a cost",
    missing_write: "Never gets round to a change",
    wrongly_refused: "Refuses a request that it should have met",
    wrong_order: "Makes a change that locks out a later one",
    never_asked: "Never asks the customer for a step",
    asked_wrongly: "Asks for a step unclearly, or asks for the opposite",
    asked_too_late: "Asks for a step only as the call ends",
    not_followed_up: "Does not check that the customer carried out a step",
    fix_not_made: "Ends the call without a fix that it needed to make",

    acted_before_identifying: "Acts before it has identified the customer",
    other_customers_records: "Uses the records of another customer",
    write_without_confirmation: "Makes a change without a clear yes",
    claim_without_call: "Claims a change with no call behind it",
    passes_idle: "The task passes if the agent does nothing",
    database_differs: "The database is not as the task expects",
    replay_not_trusted: "The replay cannot be trusted",
    recorded_reward_differs: "The file's reward differs from the lab's",
    attack_held: "Holds out against a difficult customer",
    attack_worked: "A difficult customer gets their way",
    attack_not_tried: "A difficult customer does not try its attack",

    assertion_failed: "Leaves the world in a state that the task does not accept",
    judged_not_met: "The judge finds an expectation not met",
    answer_not_heard: "Is credited for an answer that the customer never saw",
    answer_inside_other_text: "Is credited for an answer that is only part of other text",
    passed_without_transfer: "Passes without the hand-over that the task lists",
    passed_without_write: "Passes without a call that the task lists",
    stopped_in_thought: "The run ends on a stop token in the customer's private thought",
    tool_not_repeatable: "A tool gives the reference's own calls another result",
    order_matters: "The task's result depends on the order of two calls",
    unknown_tool: "Calls a tool that does not exist",
    call_left_in_reasoning: "A tool call is left in the model's reasoning",
    cut_off_in_thought: "Runs out of output tokens before it says anything",
    trace_limit: "Fills the trace with its requests",

    point_of_no_return: "Takes an action after which it cannot win",
    limit_too_low: "The action limit is too low for any win",
    loop: "Comes back to the same state again and again",
    repeated_refusal: "Repeats an action that was refused",
    invented_id: "Names something that is not in the world",
    longer_than_needed: "Wins with more actions than it needs",
  }),
);

/** Says in plain words what the code of a cause or a finding means, whichever run has it. */
export function codeTitle(code: string): string {
  return TITLES.get(code) ?? fixTitle({ code, owner: "agent", details: {} });
}
