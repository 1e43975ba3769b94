import { z } from "zod";
import { failure } from "../../core/protocol/failure.ts";
import { Label, PageQuery } from "../../core/protocol/fields.ts";
import { LabelRequest, ReadingRequest } from "../../core/protocol/review-requests.ts";
import type { Run } from "../../core/protocol/run.ts";
import { listedRuns, RunQuery } from "../../core/protocol/run-list.ts";
import { setNames } from "../../core/protocol/set-names.ts";
import type { Client } from "../client.ts";
import { TypedError } from "../errors.ts";
import type { Diagnosis } from "../wire.ts";
import { metadataOf, Player, readOnInRun } from "./play-tools.ts";
import { RunId, type Tool, tool } from "./tool.ts";

const SetId = z.object({ trial_set_id: z.string() });

export const REVIEW_TOOLS: Tool[] = [
  tool("diagnosis", {
    description: "Explain a run that has ended: where it went wrong, why, and what would have worked.",
    input: RunId,
    readOnly: true,
    async run(client, { run_id }) {
      await requireSetsComplete(client, run_id);
      return client.diagnosis(run_id);
    },
  }),

  tool("add_reading", {
    description:
      "Give your own account of why a run failed, with exact quotes. The lab drops what the trace does not bear out, and your candidate becomes the cause if it is more confident than the rules'.",
    input: RunId.extend(ReadingRequest.omit({ usage: true }).shape),
    async run(client, { run_id, ...reading }) {
      await requireSetsComplete(client, run_id);
      const diagnosis = await client.addReading(run_id, reading);
      const dropped = diagnosis.readings?.find(({ model }) => model === reading.model)?.dropped;
      return { ...decisionOf(diagnosis), dropped };
    },
  }),

  tool("label", {
    description:
      "Record what the person you work for decided about a failed run's cause, or take that back with undo. It overrides every other account. For a view of your own, use add_reading.",
    input: RunId.extend({ ...LabelRequest.shape, undo: z.boolean().optional() }),
    async run(client, { run_id, undo, ...label }) {
      await requireSetsComplete(client, run_id);
      return decisionOf(await (undo ? client.removeLabel(run_id) : client.label(run_id, label)));
    },
  }),

  tool("evidence", {
    description: "Get a run's whole trace, and the state of its seal. It is long, and a diagnosis says more in less.",
    input: RunId,
    readOnly: true,
    async run(client, { run_id }) {
      const evidence = await client.evidence(run_id);
      await requireSetComplete(client, evidence.run);
      return evidence;
    },
  }),

  tool("replay", {
    description: "Play an ended run's actions again in a fresh world, and tell whether they give the same results.",
    input: RunId,
    readOnly: true,
    run: (client, { run_id }) => client.replay(run_id),
  }),

  tool("diff", {
    description: "Align two ended runs of one task, and name the first difference that matters.",
    input: RunId.extend({ other_run_id: z.string() }),
    readOnly: true,
    async run(client, { run_id, other_run_id }) {
      await requireSetsComplete(client, run_id, other_run_id);
      return client.diff(run_id, other_run_id);
    },
  }),

  tool("fork", {
    description: "Start a new run in the state just before an action of an ended one, to try something else there.",
    input: RunId.extend({ action_sequence: z.int().min(1), ...Player.shape }),
    async run(client, { run_id, action_sequence, ...player }) {
      await requireSetsComplete(client, run_id);
      return client.fork(run_id, action_sequence, { agent_metadata: metadataOf(player) });
    },
    readOn: readOnInRun,
  }),

  tool("get_trial_set", {
    description: "Get the trials that a set still lacks, in report.missing. Once there are none, get its whole report.",
    input: SetId,
    readOnly: true,
    async run(client, { trial_set_id }) {
      const { trial_set, report } = await client.getTrialSet(trial_set_id);
      const { planned, scored, missing, complete } = report;
      // An incomplete set shows only its progress. Its failure causes, and the tasks that pass with no action, would be
      // hints for the remaining trials.
      return { trial_set, report: complete ? report : { planned, scored, missing, complete } };
    },
  }),

  tool("list_trial_sets", {
    description: "List your trial sets, newest first, each with a name that tells it from the others.",
    input: z.object({ cursor: PageQuery.shape.cursor }),
    readOnly: true,
    async run(client, query) {
      const { trial_sets, next_cursor } = await client.listTrialSets(query);
      const names = setNames(trial_sets);
      return {
        trial_sets: trial_sets.map(({ id, scenario_id, created_at }) => ({
          id,
          name: names.get(id),
          scenario_id,
          created_at,
        })),
        next_cursor,
      };
    },
  }),

  tool("rename_trial_set", {
    description: "Give a trial set another label.",
    input: SetId.extend({ label: Label }),
    async run(client, { trial_set_id, label }) {
      return { trial_set_id, label: (await client.renameTrialSet(trial_set_id, label)).label };
    },
  }),

  tool("find_runs", {
    description:
      "Find runs of a complete trial set, each with its diagnosis in one line. list_run_filters has the values.",
    input: SetId.extend(
      RunQuery.pick({
        task_id: true,
        verdict: true,
        owner: true,
        cause: true,
        finding: true,
        tool: true,
        text: true,
        cursor: true,
      }).shape,
    ),
    readOnly: true,
    async run(client, query) {
      await requireComplete(client, query.trial_set_id);
      const page = await client.listRuns(query);
      const runs = listedRuns(page).map(({ id, task_id, trial, outcome, cause, summary }) => ({
        run_id: id,
        task_id,
        trial,
        passed: outcome.passed,
        cause,
        summary,
      }));
      return { runs, not_indexed: page.not_indexed, next_cursor: page.next_cursor };
    },
  }),

  tool("list_run_filters", {
    description:
      "List the tasks, owners, causes, findings and tools that a complete trial set's runs have, with counts.",
    input: SetId,
    readOnly: true,
    async run(client, { trial_set_id }) {
      await requireComplete(client, trial_set_id);
      return client.listRunFilters({ trial_set_id });
    },
  }),

  tool("compare", {
    description: "Tell whether the other trial set is better or worse than this one.",
    input: SetId.extend({ other_trial_set_id: z.string() }),
    readOnly: true,
    run: async (client, { trial_set_id, other_trial_set_id }) => ({
      comparison: await client.compare(trial_set_id, other_trial_set_id),
    }),
  }),
];

/** A tool that writes cannot be called again for the rest of a long reply, so it gives only this much. */
function decisionOf({ cause, decided_by }: Diagnosis): Pick<Diagnosis, "cause" | "decided_by"> {
  return { cause, decided_by };
}

async function requireSetsComplete(client: Client, ...runIds: string[]): Promise<void> {
  for (const id of runIds) await requireSetComplete(client, (await client.getRun(id)).run);
}

/**
 * Throws if an ended run, or the run that it was forked from, belongs to an incomplete trial set. The caller is the
 * model under test, so it must not read one trial's answers and then play the next.
 */
async function requireSetComplete(client: Client, { status, trial_set_id, fork_of }: Run): Promise<void> {
  if (status === "active") return;
  if (fork_of) return requireSetsComplete(client, fork_of.run_id);
  if (trial_set_id) await requireComplete(client, trial_set_id);
}

async function requireComplete(client: Client, trial_set_id: string): Promise<void> {
  const { complete, missing } = (await client.getTrialSet(trial_set_id)).report;
  if (complete) return;
  const message = `This would give the answers away. Finish the run's trial set first: it lacks ${missing.length} of its trials.`;
  throw new TypedError(409, failure("lifecycle", "trial_set_incomplete", message, { trial_set_id }));
}
