import { findRulesFault } from "../../../core/diagnosis/rules/fit.ts";
import { identify } from "../../../core/episode/dataset.ts";
import { maskCredentials } from "../../../core/protocol/credentials.ts";
import { withMember } from "../../../core/protocol/json-members.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import type { Rule } from "../../../core/protocol/rules.ts";
import { LOG_BUILD } from "../../../scenarios/logs/build.ts";
import { LOG_EDITION, LOG_SCENARIO, LOG_SPLIT, type LogContent } from "../../../scenarios/logs/wire.ts";
import type { Client } from "../../../sdk/client.ts";
import { asLabel } from "../../formats/label.ts";
import { refuseResults } from "../../formats/results/refuse-file.ts";
import {
  conversationOf,
  type Log,
  type ParsedRun,
  packConversation,
  type Results,
} from "../../formats/results/results.ts";
import { saveAndUpload } from "../../runner/dataset-copies.ts";
import { notice } from "../output.ts";
import { noticeUncalledTools } from "./uncalled-tools.ts";

/** Gives the lab a data set of what a log's conversations have in common. Returns its id, and the runs to send. */
export async function prepareLog(
  client: Client,
  results: Results,
  log: Log,
  rules: Rule[] = [],
): Promise<{ dataset: string; runs: ParsedRun[] }> {
  const prompts = results.runs.map(({ opening = [] }) => opening.map(({ content }) => content).join("\n\n"));
  const [first = ""] = prompts;
  const isShared = first.length <= LIMITS.policyChars && prompts.every((prompt) => prompt === first);
  const runs = results.runs.map((run, index) => ({
    ...(isShared ? run : withOpening(run)),
    ...(run.hasNoTask && { task_id: `conversation-${index + 1}` }),
  }));
  if (runs.length > LIMITS.slots) refuseResults(results, `a set holds ${LIMITS.slots} runs. Split the file`);
  const policy = (isShared && first) || log.policy || "";
  if (policy.length > LIMITS.policyChars) refuseResults(results, `its policy is over ${LIMITS.policyChars} characters`);

  const content = masked(contentOf({ ...results, runs }, log, policy), results.secrets);
  const scenario = LOG_BUILD.open({ id: identify(content).id, content });
  const fault = LOG_BUILD.datasets?.findFault(content);
  if (fault) refuseResults(results, fault);
  const rulesFault = findRulesFault(rules, scenario, scenario.defaultInputs);
  if (rulesFault) refuseResults(results, rulesFault.replace(/^The/, "the").replace(/\.$/, ""));
  noticeUncalledTools(rules, content.tools);

  return { dataset: await saveAndUpload(client, content), runs };
}

function contentOf({ runs, domain }: Results, { tools, listsTools, tasks }: Log, policy: string): LogContent {
  const called = listsTools ? [] : runs.flatMap((run) => run.tools);
  const unlisted = [...new Set(called).difference(new Set(tools.map(({ name }) => name)))]
    .filter((name) => name.length <= LIMITS.labelChars)
    .map((name) => ({ name, description: "", parameters: "{}" }));
  const known = new Map(tasks.map((task) => [task.id, task]));
  return {
    scenario_id: LOG_SCENARIO,
    edition: LOG_EDITION,
    ...(domain && { domain: { name: asLabel(domain) } }),
    policy,
    tools: [...tools, ...unlisted.sort((a, b) => a.name.localeCompare(b.name, "en"))],
    lists_tools: listsTools,
    splits: {
      [LOG_SPLIT]: [...new Set(runs.map(({ task_id }) => task_id))].sort().map((id) => known.get(id) ?? { id }),
    },
  };
}

/** Where conversations have different system prompts, each keeps its own on its first action. */
function withOpening(run: ParsedRun): ParsedRun {
  const conversation = conversationOf(run);
  const [first] = conversation.actions;
  if (!first || !run.opening?.length) return run;
  const { context = [] } = JSON.parse(first.request_json);
  first.request_json = withMember(first.request_json, "context", [...run.opening, ...context]);
  return { ...run, ...packConversation(conversation) };
}

function masked(content: LogContent, secrets: string[]): LogContent {
  const text = JSON.stringify(content);
  const result = JSON.parse(text, (_key, value) =>
    typeof value === "string" ? maskCredentials(value, secrets) : value,
  );
  if (JSON.stringify(result) !== text) notice("A credential in the log's policy, tools or tasks was masked.");
  return result;
}
