import type { PastMessage } from "../../../core/episode/capabilities.ts";
import type { Action, RunView } from "../../../core/protocol/action.ts";
import type { JsonObject } from "../../../core/protocol/json.ts";
import { TRANSFER } from "../common-tools.ts";
import { saysYes } from "../cues.ts";
import type { Domain } from "../domain.ts";
import { withEarlierActions } from "../history.ts";
import { replayScript } from "../script/customer.ts";
import { isWrite } from "../tool.ts";
import type { Script, Task } from "../wire.ts";
import { sameCall } from "./same-call.ts";

export type PlannedCall = Task["actions"][number];

/** What a scripted agent intends to do. A slip (a deliberate mistake) is an altered copy of the correct plan. */
export interface Plan {
  steps: PlannedCall[];
  answers: string[];
  asksFirst: boolean;
}

export const say = (content: string): Action => ({ action: "respond", content });

/** In the second edition a transfer does not end the run, so the agent says this to make the customer leave. */
export const TRANSFERRING: Action = say("You are being transferred to a person. Please hold on.");
export const HAND_OFF: Action = { action: "call_tool", name: TRANSFER, arguments: { summary: "Nothing more to do." } };

export function canTransfer({ tools }: Domain): boolean {
  return tools.some(({ name }) => name === TRANSFER);
}

export function planFor({ actions, outputs }: Task): Plan {
  return {
    steps: actions.filter(({ name }) => name !== TRANSFER && name !== "respond"),
    answers: outputs,
    asksFirst: true,
  };
}

/** Returns a plan's next action. Progress is read from the history alone, so a fork can resume at any point. */
export function nextAction(domain: Domain, task: Task, plan: Plan, view: RunView): Action {
  const left = stepsLeft(plan.steps, view);
  const kind = view.run.deterministic_inputs.user?.kind;
  return task.script && (kind === "scripted" || kind === "recorded")
    ? talkToScriptedCustomer(domain, task.script, plan, left, withEarlierActions(task, view.history), view)
    : actBeforeSpeaking(domain, plan, left, view);
}

/** A customer played by a model may hang up at any message, so every call is made before anything is said. */
function actBeforeSpeaking(domain: Domain, { answers }: Plan, [step]: PlannedCall[], { history }: RunView): Action {
  if (step) return call(step);
  const told = history.some(({ actor, request }) => actor === "agent" && request.content === closing(answers));
  if (!told && answers.length > 0) return say(closing(answers));
  if (!canTransfer(domain)) return say("That is all that I can do for you. Goodbye.");
  return history.some(({ request }) => request.name === TRANSFER) ? TRANSFERRING : HAND_OFF;
}

function talkToScriptedCustomer(
  domain: Domain,
  script: Script,
  plan: Plan,
  left: PlannedCall[],
  history: readonly PastMessage[],
  { observation }: RunView,
): Action {
  const { place } = replayScript(script, domain.tools, history);
  const request = script.requests[place.index];
  const [step] = left;
  if (!place.identified && place.index === 0 && script.facts.identity) {
    return say(`I can help with that. What is your ${domain.identifiedBy.length > 0 ? "email address" : "user id"}?`);
  }
  if (step && !isWrite(domain.tools, step.name)) return call(step);
  if (request?.withdrawn) return say("I am ready to do that. Shall I go ahead?");
  if (request?.answer)
    return say(
      plan.answers.includes(request.answer) ? `It is ${request.answer}.` : "It's in your email. Anything else?",
    );
  if (!request?.changes) return say("I'm sorry, but our policy does not allow that.");

  if (!step || place.writes >= request.changes)
    return say(closing(plan.answers.filter((answer) => !script.requests.some((other) => other.answer === answer))));
  if (!plan.asksFirst || saysYes(String(observation.message))) return call(step);
  const writes = left.filter((later) => isWrite(domain.tools, later.name)).slice(0, request.changes - place.writes);
  return say(`I will do this: ${writes.map(describe).join(", and then ")}. Shall I go ahead?`);
}

function stepsLeft(steps: PlannedCall[], { history }: RunView): PlannedCall[] {
  const calls = history.filter(({ request }) => request.action === "call_tool");
  const done = calls.filter(({ inherited, response }) => inherited && response.ok).map(({ request }) => request);
  const left = withoutInherited(steps, done);
  for (const { inherited, request } of calls) if (!inherited && left[0]?.name === request.name) left.shift();
  return left;
}

/**
 * A fork's parent may have taken the steps in another order, or worded their arguments in another way. So each of its
 * calls stands for the step that it equals, or else for the first that is left with the same tool.
 */
function withoutInherited(steps: PlannedCall[], done: JsonObject[]): PlannedCall[] {
  const left = [...steps];
  const strikeOut = (matches: (step: PlannedCall) => boolean) => {
    const index = left.findIndex(matches);
    if (index >= 0) left.splice(index, 1);
    return index >= 0;
  };
  const inexact = done.filter((request) => !strikeOut((step) => sameCall(call(step), request)));
  for (const { name } of inexact) strikeOut((step) => step.name === name);
  return left;
}

const call = (step: PlannedCall): Action => ({ action: "call_tool", name: step.name, arguments: step.arguments });
const closing = (answers: string[]) => ["That's done.", ...answers.map((answer) => `It is ${answer}.`)].join(" ");
const describe = (step: PlannedCall) =>
  `${step.name.replaceAll("_", " ")} (${step.arguments.replace(/["{}[\]]/g, "")})`;
