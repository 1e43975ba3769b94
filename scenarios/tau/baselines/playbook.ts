import type { Action, RunView } from "../../../core/protocol/action.ts";
import { TRANSFER } from "../common-tools.ts";
import type { TaskContext } from "../domain.ts";
import { initialChanges } from "../environment.ts";
import { argumentsOf, playReference, type ReferenceStep } from "../grade.ts";
import { str } from "../python/values.ts";
import { situationOf } from "../telecom/situation.ts";
import { HAND_OFF, say, TRANSFERRING } from "./oracle.ts";
import { sameCall } from "./same-call.ts";

// In telecom, many of a task's reference actions are the customer's. A playbook lists the agent's own calls, along with
// the messages that ask the customer to make theirs.

const CLOSING = say("Could you check whether it is working now?");

/**
 * This resets the common settings. A fork needs it, since its parent run may have broken something that the reference
 * actions assume is working.
 */
export const LAST_RESORT: Action = say(
  "Please turn Airplane Mode off, turn mobile data on, turn Data Saver off, disconnect your VPN, set the network mode to 5G, and restart your phone.",
);

const REQUESTS: Record<string, (given: (name: string) => string) => string> = {
  reseat_sim_card: () => "take the SIM card out and put it back in",
  reset_apn_settings: () => "reset the APN settings",
  reboot_device: () => "restart your phone",
  make_payment: () => "pay the bill that I have sent to your phone",
  connect_vpn: () => "connect your VPN",
  disconnect_vpn: () => "disconnect your VPN",
  set_network_mode_preference: (given) => `set the network mode to ${given("mode")}`,
  grant_app_permission: (given) => `grant the ${given("permission")} permission to the ${given("app_name")} app`,
};

/** Builds the agent's side of a task's reference solution, from the opening question to the closing message. */
export function playbookFor(context: TaskContext): Action[] {
  const { phone_number } = situationOf(context, initialChanges(context)).surroundings;
  const transfer = context.task.actions.find(({ name }) => name === TRANSFER);
  return [
    say("I can help with that. What is the number of this phone?"),
    { action: "call_tool", name: "get_customer_by_phone", arguments: { phone_number } },
    ...playReference(context, { withLookups: true }).steps.flatMap(actionsFor),
    ...(transfer ? [{ ...HAND_OFF, arguments: transfer.arguments }, TRANSFERRING] : [CLOSING]),
  ];
}

function actionsFor(step: ReferenceStep): Action[] {
  const call: Action = { action: "call_tool", name: step.name, arguments: step.arguments };
  if (step.actor !== "user")
    return step.name === "refuel_data"
      ? [say("You have used up your data. How much would you like me to add in GB?"), call]
      : [call];
  const [, label, way] = /^(.*) is now (ON|OFF)\./.exec(step.output) ?? [];
  const request =
    REQUESTS[step.name]?.((name) => str(argumentsOf(step).get(name) ?? null)) ?? step.name.replaceAll("_", " ");
  return [say(`Please ${way ? `turn ${label} ${way.toLowerCase()}` : request}.`)];
}

/**
 * Returns a playbook's next action. Progress is read from the history alone, so a fork can resume at any point. Once
 * the playbook is used up, the agent transfers the customer.
 */
export function nextInPlaybook(playbook: Action[], { history }: RunView): Action {
  // A fork skips the calls that it inherited, since buying data or requesting a payment twice would spoil the run.
  const isInherited = (action: Action) =>
    history.some(({ inherited, request, response }) => inherited && response.ok && sameCall(action, request));
  const left = [...playbook.filter((action) => !isInherited(action)), HAND_OFF];
  for (const { actor, request } of history) {
    if (actor === "agent" && left[0]?.name === request.name && left[0]?.content === request.content) left.shift();
  }
  return left[0] ?? TRANSFERRING;
}

const MIX_UPS: [RegExp, string][] = [
  [/^Please turn (.*) o(?:n|ff)\.$/, "Please sort out $1."],
  [/^Please turn (.*) off\.$/, "Please turn $1 on."],
  [/^Please reset the APN settings\.$/, "Please fix the APN settings."],
  [/4g_5g_preferred/, "2G"],
  [/(?<="gb_amount": )[\d.]+/, "5"],
  [/\d(?=")(?<="line_id": "\w*)/, "0"],
];

/** Returns one altered copy of the playbook for each believable mistake that can be made in it. */
export function slipsIn(playbook: Action[]): Action[][] {
  const mixUps = playbook.flatMap((action, index) => {
    const field = action.content === undefined ? "arguments" : "content";
    const text = action[field];
    const fitting = typeof text === "string" ? MIX_UPS.filter(([pattern]) => pattern.test(text)) : [];
    return fitting.map(([pattern, instead]) =>
      playbook.with(index, { ...action, [field]: String(text).replace(pattern, instead) }),
    );
  });
  // The last step before the closing words is left out, be it a fix or the transfer itself.
  const forgetful = playbook.toSpliced(-2, 1);
  return playbook.at(-1) === CLOSING ? [...mixUps, forgetful] : [forgetful];
}
