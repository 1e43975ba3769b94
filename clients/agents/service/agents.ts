import type { RunView } from "../../../protocol/action.ts";
import type { Task } from "../../../protocol/dataset.ts";
import type { Domain } from "../../../scenarios/tau/domain.ts";
import type { Agent } from "../../../sdk/agent.ts";
import { findTask } from "../../datasets/local-copies.ts";
import { Outage } from "../../runner/endings.ts";
import { pick, type Random } from "../random-source.ts";
import { nextAction, type Plan, planFor } from "./oracle.ts";
import { slipsOf } from "./slips.ts";

/** Plays the task's reference actions, and in a share of its runs makes one slip. */
export function knowingTheTask(domain: Domain, random: Random, slipRate: number): Agent {
  let known: { task: Task; plan: Plan } | undefined;
  return {
    async act(view) {
      if (!known) {
        const task = await findTask(domain, view.run.deterministic_inputs).catch((error: Error) =>
          Promise.reject(new Outage(error.message)),
        );
        const slip = random() < slipRate ? pick(random, slipsOf(domain, planFor(task))) : undefined;
        known = { task, plan: slip ?? planFor(task) };
      }
      return nextAction(domain, known.task, known.plan, view);
    },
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
