import type { Baselines, Policy } from "../../../core/episode/build.ts";
import type { StoredDataset } from "../../../core/episode/dataset.ts";
import { pick, type Random } from "../../../core/episode/random.ts";
import { loadDataset, taskContext } from "../dataset.ts";
import type { Domain, TaskContext } from "../domain.ts";
import { standingFirm } from "../personas/agent.ts";
import type { DatasetContent } from "../wire.ts";
import { HAND_OFF, nextAction, planFor, say } from "./oracle.ts";
import { LAST_RESORT, nextInPlaybook, playbookFor, slipsIn } from "./playbook.ts";
import { slipsOf } from "./slips.ts";

export function serviceBaselines(domain: Domain): Baselines<DatasetContent> {
  return {
    solver: ({ dataset, inputs }, random, slipRate) =>
      playerOf(
        taskContext(domain, loadDataset(dataset as StoredDataset<DatasetContent>), inputs),
        (right, slips) => (random() < slipRate && pick(random, slips())) || right,
      ),
    // The idle agent must end the conversation, since a run that gives up fails without being graded. Where a transfer
    // does not end the run, some tasks expect one, so there the agent says goodbye instead.
    idle: () => () =>
      domain.edition.transferEnds ? HAND_OFF : say("I'm sorry, there is nothing that I can do for you. Goodbye."),
    random: randomPolicy,
  };
}

/** Plays the task's reference actions. `choose` picks between that plan and its slips. */
export function playerOf(context: TaskContext, choose: <Plan>(right: Plan, slips: () => Plan[]) => Plan): Policy {
  const { domain, task } = context;
  if (domain.userTools) {
    const playbook = choose([...playbookFor(context), LAST_RESORT], () => slipsIn(playbookFor(context)));
    return standingFirm((view) => nextInPlaybook(playbook, view));
  }
  const plan = choose(planFor(task), () => slipsOf(context, planFor(task)));
  return standingFirm((view) => nextAction(domain, task, plan, view));
}

/** Either calls a random tool, with ids and numbers picked from the history as its arguments, or asks a question. */
function randomPolicy(random: Random): Policy {
  return ({ briefing, history }) => {
    const tool = random() < 0.7 ? pick(random, briefing.tools) : undefined;
    if (!tool) return { action: "respond", content: "Could you tell me more about your account?" };
    const said = JSON.stringify(history.map(({ request, response }) => [request.content, response]));
    const words = said.match(/#?\b\w*\d[\w@.]*\w/g) ?? [];
    const given = Object.keys(Object(tool.parameters.properties)).map((name) => [name, pick(random, words) ?? ""]);
    return { action: "call_tool", name: tool.name, arguments: Object.fromEntries(given) };
  };
}
