import type { Action, RunView } from "../../../core/protocol/action.ts";
import { HAND_OFF, nextAction, planFor, say } from "../../../scenarios/tau/baselines/oracle.ts";
import { LAST_RESORT, nextInPlaybook, playbookFor, slipsIn } from "../../../scenarios/tau/baselines/playbook.ts";
import { slipsOf } from "../../../scenarios/tau/baselines/slips.ts";
import type { TaskContext } from "../../../scenarios/tau/editions/edition.ts";
import type { SampledDomain } from "../../../scenarios/tau/scenario.ts";
import type { Agent } from "../../../sdk/agent.ts";
import { findTaskContext } from "../../runner/dataset-copies.ts";
import { Outage } from "../../runner/endings.ts";
import { pick, type Random } from "../random-source.ts";

/** Plays the task's reference actions, and in a share of its runs makes one slip. */
export function knowingTheTask(domain: SampledDomain, random: Random, slipRate: number): Agent {
  let play: Agent["act"] | undefined;
  return {
    async act(view) {
      play ??= playerOf(
        await contextOf(domain, view),
        (right, slips) => (random() < slipRate && pick(random, slips())) || right,
      );
      return play(view);
    },
  };
}

/** `choose` picks the plan itself, or one of its slips. */
export function playerOf(
  context: TaskContext,
  choose: <Plan>(right: Plan, slips: () => Plan[]) => Plan,
): (view: RunView) => Action {
  const { domain, task } = context;
  if (domain.userTools) {
    const playbook = choose([...playbookFor(context), LAST_RESORT], () => slipsIn(playbookFor(context)));
    return (view) => nextInPlaybook(playbook, view);
  }
  const plan = choose(planFor(task), () => slipsOf(domain, planFor(task)));
  return (view) => nextAction(domain, task, plan, view);
}

function contextOf(domain: SampledDomain, { run }: RunView): Promise<TaskContext> {
  return findTaskContext(domain, run.deterministic_inputs).catch((error: Error) =>
    Promise.reject(new Outage(error.message)),
  );
}

/** It gets the run graded with nothing done. Giving up would fail ungraded, and it is there to score the idle floor. */
export function idling(domain: SampledDomain): Agent {
  // Where only the customer can end a run, a transfer is an action like another, and some tasks expect it.
  const transferEnds = ({ run }: RunView) => !domain.edition && run.scenario.revision === domain.revision;
  return {
    act: (view) => (transferEnds(view) ? HAND_OFF : say("I'm sorry, there is nothing that I can do for you. Goodbye.")),
  };
}

/** Any tool, with each argument a word that has come up, or else a question. */
export function babbling(random: Random): Agent {
  return {
    act({ briefing, history }: RunView) {
      const tool = random() < 0.7 ? pick(random, briefing.tools) : undefined;
      if (!tool) return { action: "respond", content: "Could you tell me more about your account?" };
      const words =
        JSON.stringify(history.map(({ request, response }) => [request.content, response])).match(
          /#?\w*\d[\w@.]*\w/g,
        ) ?? [];
      const given = Object.keys(Object(tool.parameters.properties)).map((name) => [name, pick(random, words) ?? ""]);
      return { action: "call_tool", name: tool.name, arguments: Object.fromEntries(given) };
    },
  };
}
