import type { RecordChanges } from "../../core/protocol/tool-calls.ts";
import { counted, gist } from "../../core/protocol/wording.ts";
import { loads } from "../../scenarios/tau/python/json.ts";
import { SplitName, type Task } from "../../scenarios/tau/wire.ts";
import { readTau2Tasks } from "../formats/datasets/tau2-tasks.ts";
import type { Draft } from "../formats/domain-folder.ts";
import { FileError } from "../formats/file-error.ts";
import type { ToolHosts } from "./hosts/pool.ts";

const MAX_IDS_SHOWN = 12;

type Start = { changes: RecordChanges } | { crash: string } | undefined;

/** A τ²-bench domain as a draft. The tasks that the lab cannot grade are left out, and `warn` is told which and why. */
export function draftOfTau2(name: string, { tau2 }: ToolHosts, warn: (message: string) => void): Draft {
  if (!tau2) throw new Error("These are not a τ²-bench domain's tools.");
  const { policy, tables, splits, starts } = tau2;
  const all = readTau2Tasks(loads(tau2.tasks), `the tasks of ${name}`);
  const startOf = ({ id }: Task) => (Object.hasOwn(starts, id) ? starts[id] : undefined);
  const byReason = Map.groupBy(all, (task) => whyLeftOut(task, startOf(task)));
  for (const [why, tasks] of byReason) {
    const ids = tasks.slice(0, MAX_IDS_SHOWN).map(({ id }) => id);
    const more = tasks.length > ids.length ? " and more" : "";
    if (why)
      warn(`Leaving out ${counted(tasks.length, "task")} of ${all.length}, as ${why}: ${ids.join(", ")}${more}.`);
  }
  const kept = (byReason.get(null) ?? []).map((task) => playable(task, startOf(task)));
  if (kept.length === 0)
    throw new FileError(`Cannot use ${name}: none of its tasks can be graded on state and answers.`);
  if (tau2.hasUserTools) warn("The customer gets none of this domain's tools for customers.");

  const named = Object.entries(splits ?? {}).flatMap(([split, ids]) => {
    const wanted = new Set(ids);
    const tasks = kept.filter(({ id }) => wanted.has(id));
    return SplitName.safeParse(split).success && tasks.length > 0 ? [[split, tasks]] : [];
  });
  const files = { tools: `the tools of ${name}`, tasks: `the tasks of ${name}` };
  return { name, files, policy, tables, splits: { base: kept, ...Object.fromEntries(named) } };
}

function whyLeftOut({ reward_basis, assertions, actions }: Task, start: Start): string | null {
  if (reward_basis?.includes("ENV_ASSERTION") && assertions) return "the reward rests on Python assertions";
  if (actions.some(({ actor }) => actor === "user")) return "the reward rests on the customer's own tools";
  return start && "crash" in start ? `the initial state cannot be set (${gist(start.crash)})` : null;
}

/** τ²-bench has set the task up, so the lab gets only the records that came of it. */
function playable({ initial_data: _data, setup: _setup, assertions: _assertions, ...task }: Task, start: Start): Task {
  return {
    ...task,
    ...(start && "changes" in start && start.changes.length > 0 && { initial_changes: start.changes }),
  };
}
