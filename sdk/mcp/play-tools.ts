import { z } from "zod";
import { Label, OpenObject, ShortText } from "../../core/protocol/fields.ts";
import { type AgentMetadata, EpisodeKind } from "../../core/protocol/run.ts";
import { SentStress } from "../../core/protocol/stress.ts";
import { AnnotationRequest } from "../../core/protocol/trace.ts";
import { TrialSetRequest } from "../../core/protocol/trial-set.ts";
import { MODEL_USER_KINDS, type ModelUser } from "../../core/protocol/user.ts";
import { VERSION } from "../client.ts";
import { type Action, DEFAULT_SCENARIO } from "../wire.ts";
import type { Place, ToolCall } from "./paging.ts";
import { RunId, type Tool, tool, toolCall } from "./tool.ts";

const RECEIPT_DESCRIPTION =
  "It uses up actions_left, and returns a receipt with the response, the new observation and the outcome. If the task refuses the action, response.ok is false and response.failure says why.";

export const Player = z.object({
  agent_name: ShortText.optional().describe("What to call you in reports."),
  model: ShortText.optional().describe("The model that you are."),
  config_label: ShortText.optional().describe("Names the configuration under test."),
});

export function metadataOf(player: z.infer<typeof Player>): AgentMetadata {
  return { ...player, client_name: "tavernbench-mcp", client_version: VERSION };
}

/** The reply that starts a run has its fields at the same paths as the run's view. */
export function readOnInRun(place: Place, { run }: { run: { id: string } }): ToolCall {
  return toolCall("get_run", { run_id: run.id, ...place });
}

const scenario_id = Label.optional().describe(`${DEFAULT_SCENARIO} by default.`);
const DATASET_AND_USER_FIELDS = {
  dataset: Label.optional().describe("For retail, airline and telecom. The built-in sample by default."),
  split: Label.optional(),
  user_model: Label.optional().describe("The model that plays the customer. The task's script by default."),
  user_kind: z.enum(MODEL_USER_KINDS).optional(),
  stress: SentStress.omit({ fault_revision: true }).optional().describe("Failing tools or a difficult customer."),
};
const reasoning = z.string().optional().describe("Why you do this. It is recorded, and never graded.");

/**
 * Defines a tool that takes an action. The values of its arguments go to the lab unvalidated, because an agent's
 * mistakes are evidence and must be recorded.
 */
function actionTool(name: string, description: string, fields: z.ZodRawShape, action?: string): Tool {
  const shown = RunId.extend({ ...fields, reasoning });
  return tool(name, {
    description: `${description} ${RECEIPT_DESCRIPTION}`,
    input: RunId.loose(),
    shown,
    run(client, { run_id, ...args }) {
      const known = Object.entries(args).filter(([field]) => Object.hasOwn(shown.shape, field));
      return client.act(run_id, { action, ...Object.fromEntries(known) } as Action);
    },
    readOn({ path, from }, { action_sequence }, { run_id }) {
      const inView = path
        .replace(/^\/response/, `/history/${action_sequence - 1}/response`)
        .replace(/^\/outcome/, "/run/outcome");
      return toolCall("get_run", { run_id, path: inView, from });
    },
  });
}

export const PLAY_TOOLS: Tool[] = [
  tool("list_scenarios", {
    description: "List the scenarios that can be played.",
    input: z.object({}),
    readOnly: true,
    run: (client) => client.listScenarios(),
  }),

  tool("start_run", {
    description:
      "Start a run in a fresh world. The reply holds run.id, the first observation, and a briefing with the rules and the task's own tools. Read the briefing before you act.",
    input: Player.extend({
      scenario_id,
      participant_code: Label.optional(),
      episode_kind: EpisodeKind.optional(),
      task_id: Label.optional(),
      ...DATASET_AND_USER_FIELDS,
      trial_set_id: Label.optional().describe("Play a trial of this set. Give task_id and trial too."),
      trial: z.int().min(0).optional(),
    }),
    run: (client, { agent_name, model, config_label, ...fields }) =>
      client.startRun({
        scenario_id: fields.trial_set_id ? undefined : DEFAULT_SCENARIO,
        ...withUser(fields),
        agent_metadata: metadataOf({ agent_name, model, config_label }),
      }),
    readOn: readOnInRun,
  }),

  tool("get_run", {
    description: "Read a run's briefing, its history and the current observation. It costs no action.",
    input: RunId,
    readOnly: true,
    run: (client, { run_id }) => client.getRun(run_id),
  }),

  actionTool(
    "call_tool",
    "Call one of the tools in the run's briefing. This works in every scenario.",
    { name: z.string(), arguments: OpenObject.optional() },
    "call_tool",
  ),

  actionTool("act", "Take an action in missing_apprentice. The same as calling the briefing's tool of that name.", {
    action: z.string().describe("A tool's name from the briefing, such as move, speak or reply."),
    target: z.string().optional().describe("An id from the observation's in_sight."),
    direction: z.string().optional().describe("north, south, east or west."),
    choice: z.int().optional().describe("The number of a choice in the open dialogue."),
  }),

  actionTool("observe", "Look around in missing_apprentice.", {}, "observe"),

  actionTool(
    "respond",
    "Write to the customer, in retail, airline or telecom. Their reply is observation.message.",
    { content: z.string() },
    "respond",
  ),

  tool("annotate", {
    description: "Leave a note on an earlier action of an active run, counted from 1. It costs no action.",
    input: RunId.extend(AnnotationRequest.shape),
    run: async (client, { run_id, ...note }) => ({ annotation: await client.annotate(run_id, note) }),
  }),

  tool("abort", {
    description: "Give up. The run ends, and counts as failed.",
    input: RunId,
    run: (client, { run_id }) => client.abort(run_id),
  }),

  tool("create_trial_set", {
    description:
      "Plan several trials of each task, to measure how reliably you succeed. Then start a run for each task and trial, counted from 0.",
    input: Player.extend({
      label: Label,
      trials: TrialSetRequest.shape.trials,
      scenario_id,
      ...DATASET_AND_USER_FIELDS,
      task_ids: z.array(Label).optional().describe("All of the scenario's tasks by default."),
    }),
    run: async (client, { agent_name, model, config_label, ...fields }) => ({
      trial_set: await client.createTrialSet({
        scenario_id: DEFAULT_SCENARIO,
        ...withUser(fields),
        agent_metadata: metadataOf({ agent_name, model, config_label }),
      }),
    }),
    readOn: (place, { trial_set }) => toolCall("get_trial_set", { trial_set_id: trial_set.id, ...place }),
  }),
];

/**
 * Folds the `user_model` and `user_kind` arguments into the API's `user` field. The recorded kind of user is never
 * offered, because it would let the model under test play both sides.
 */
function withUser<Fields extends { user_model?: string; user_kind?: ModelUser["kind"] }>({
  user_model: model,
  user_kind: kind = "llm",
  ...fields
}: Fields) {
  return { ...fields, user: model ? { kind, model } : undefined };
}
