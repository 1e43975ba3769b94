import { z } from "zod";
import { isRecordedPass } from "../../../../core/diagnosis/against-record.ts";
import { LIMITS } from "../../../../core/protocol/limits.ts";
import { clipped } from "../../../../core/protocol/wording.ts";
import type { LogTask, LogTool } from "../../../../scenarios/logs/wire.ts";
import { type Dict, toPlain, type Value } from "../../../../scenarios/tau/python/values.ts";
import { parsed } from "../../datasets/tasks.ts";
import { scenarioText, UserScenario } from "../../datasets/tau2-tasks.ts";
import { addTotalCost } from "../moves.ts";
import type { Reader } from "../reader.ts";
import type { ParsedRun, Results } from "../results.ts";
import { Simulation } from "../second-edition.ts";
import { loggedRun } from "./logged-run.ts";
import { LoggedMessage, readDialogue } from "./messages.ts";

const LoggedSimulation = Simulation.extend({
  messages: z.array(LoggedMessage).nullish(),
  policy: z.string().nullish(),
});

const Environment = z.object({
  policy: z.string().nullish(),
  tool_defs: z.record(z.string(), z.object({ doc: z.string().nullish(), params: z.unknown().optional() })).nullish(),
});

/** A fork of τ²-bench may give its tasks any form, and nothing here is graded by them. */
const Task = z.object({
  id: z.union([z.string(), z.int().transform(String)]),
  user_scenario: z.unknown().optional(),
  evaluation_criteria: z.record(z.string(), z.unknown()).nullish(),
});

/** Reads τ²-bench's results from a domain that the lab lacks. Every message is kept as it is, and none is added. */
export class Tau2LogReader implements Reader {
  readonly #results: Results;
  readonly #runs: ParsedRun[] = [];

  /** `results` is the same file as it would be read for grading, which has its models and its secrets. */
  constructor(results: Results) {
    this.#results = { ...results, runs: [] };
  }

  add(entry: unknown): void {
    const place = `${this.#results.files[0]}, simulation ${this.#runs.length}`;
    const simulation = parsed(LoggedSimulation, entry, place);
    const { task_id, trial, termination_reason, duration, policy } = simulation;
    const dialogue = readDialogue(simulation.messages ?? [], place);
    if (policy) dialogue.opening.unshift({ role: "system", content: policy, source_index: 0 });
    addTotalCost(dialogue.moves, undefined, simulation.agent_cost);
    addTotalCost(dialogue.moves, "user", simulation.user_cost);
    // Upstream leaves such a run out of its own figures.
    const reward = termination_reason === "infrastructure_error" ? null : simulation.reward_info?.reward;
    const verdict = typeof reward === "number" ? (isRecordedPass(reward) ? "passed" : "failed") : undefined;
    const detail = `The file records its ending as ${clipped(termination_reason, 60)}.`;
    this.#runs.push(loggedRun({ task_id, trial, verdict, reward, seconds: duration, detail }, dialogue, place));
  }

  finish(header: Dict | undefined): Results {
    const { files, domain, agent, settings, secrets } = this.#results;
    const given = plain((header?.get("info") as Dict | undefined)?.get("environment_info") ?? new Map());
    const { policy, tool_defs } = parsed(Environment, given, `${files[0]}, environment_info`);
    const tools = Object.entries(tool_defs ?? {}).map(
      ([name, { doc, params }]): LogTool => ({
        name,
        description: doc ?? "",
        parameters: JSON.stringify(params ?? {}),
      }),
    );
    const tasks = parsed(z.array(Task).nullable(), plain(header?.get("tasks") ?? null), `${files[0]}, tasks`) ?? [];
    return {
      files,
      domain,
      log: { policy: policy ?? undefined, tools, listsTools: tools.length > 0, tasks: tasks.map(logTask) },
      agent,
      settings: { ...settings, ...(domain && { domain_name: domain }) },
      max_actions: LIMITS.actions,
      runs: this.#runs,
      tasks: () => [],
      secrets,
    };
  }
}

function logTask({ id, user_scenario, evaluation_criteria }: z.infer<typeof Task>): LogTask {
  const known = UserScenario.safeParse(user_scenario).data;
  const instruction = known ? scenarioText(known) : user_scenario ? JSON.stringify(user_scenario, null, 2) : "";
  return {
    id,
    ...(instruction && { instruction }),
    ...(evaluation_criteria && { criteria: JSON.stringify(evaluation_criteria) }),
  };
}

function plain(value: Value): unknown {
  return toPlain(value, (member) => (typeof member === "string" ? member.toWellFormed() : undefined));
}
