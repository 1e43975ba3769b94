import { type Command, Option } from "commander";
import type { StartRequest } from "../../../core/protocol/run.ts";
import { findDomain } from "../../../scenarios/tau/builds.ts";
import { OWN_SCENARIO } from "../../../scenarios/tau/wire.ts";
import { DEFAULT_SCENARIO } from "../../../sdk/wire.ts";
import type { OpenDomain } from "../../domains/open.ts";
import { whileServing } from "../../domains/serve.ts";
import { findTaskContext, requireCopy } from "../../runner/dataset-copies.ts";
import { playRun } from "../../runner/play-run.ts";
import { chooseAgent } from "../agent/choose.ts";
import { type AgentFlags, addAgentFlags } from "../agent/flags.ts";
import { resolveDataset } from "../choose-dataset.ts";
import { connect, type Lab } from "../connect.ts";
import { addDomainFlags, type DomainFlags, openDomainOf, rulesOf, uploadDomain, withDomain } from "../domain-flags.ts";
import { UsageError } from "../errors.ts";
import { wantsJson } from "../output.ts";
import { personAsAgent, personAsCustomer } from "../play/service.ts";
import { playTavern } from "../play/tavern.ts";
import { openTerminal, type Terminal } from "../play/terminal.ts";
import { stopSignal } from "../signals.ts";
import { addFaultFlags, type FaultFlags, stressOf } from "../stress-flags.ts";
import { addUserFlags, checkUser, type UserFlags, userOf } from "../user-flags.ts";
import { diagnosisPage } from "./diagnose.ts";

const PERSON_METADATA = { agent_name: "person", client_name: "tavernbench-play" };

interface Flags extends AgentFlags, DomainFlags, UserFlags, FaultFlags {
  scenario: string;
  as: "agent" | "customer";
  dataset?: string;
  split?: string;
  taskId?: string;
}

export function addPlay(program: Command): void {
  const command = program
    .command("play")
    .summary("play a task yourself, as the agent or the customer")
    .description(
      "Play in the terminal, under an agent's rules, or be an agent's customer. The run is sealed and diagnosed like any other.",
    )
    .option("--scenario <id>", "missing_apprentice, retail, airline or telecom", DEFAULT_SCENARIO)
    .addOption(
      new Option("--as <role>", "a customer needs an --agent to talk to")
        .choices(["agent", "customer"])
        .default("agent"),
    )
    .option("--task-id <id>", "(default: the first)")
    .option("--dataset <id>", "or an edition's name (default: the built-in sample)")
    .option("--split <name>", "of that data set");
  addAgentFlags(addFaultFlags(addUserFlags(addDomainFlags(command)))).action(play);
}

async function play(flags: Flags, command: Command): Promise<void> {
  if (wantsJson(command)) throw new UsageError("play is for people, and has no --json.");
  const [domain, user] = [findDomain(flags.scenario), userOf(flags)];
  if (flags.as === "customer" && (!(domain ?? flags.domain) || user || flags.agentCommand || flags.agentUrl)) {
    throw new UsageError(
      "--as customer needs --domain, or --scenario retail, airline or telecom, and takes no --user, --agent-command or --agent-url.",
    );
  }
  if (
    flags.as === "agent" &&
    (flags.agent ?? flags.agentCommand ?? flags.agentUrl ?? flags.model ?? flags.instructions)
  )
    throw new UsageError("An agent's flags are for --as customer.");
  const lab = await connect(flags);
  await checkUser(lab, user, flags);
  const dataset = domain && flags.dataset ? await resolveDataset(lab.client, flags.dataset, domain.id) : flags.dataset;
  await using own = await openDomainOf(flags);
  const request = {
    scenario_id: own ? OWN_SCENARIO : flags.scenario,
    dataset: own ? await uploadDomain(lab.client, own) : dataset,
    rules: await rulesOf(undefined, own),
    split: flags.split,
    task_id: flags.taskId,
    user,
    stress: stressOf(flags),
    agent_metadata: PERSON_METADATA,
  };

  const terminal = openTerminal();
  try {
    const runId = !(domain ?? own)
      ? await playTavern(lab.client, request, terminal)
      : await (flags.as === "agent"
          ? playAsAgent(lab, request, terminal, own)
          : playAsCustomer(lab, request, terminal, flags, own));
    console.log(`\n${await diagnosisPage(lab, runId, await lab.client.diagnosis(runId))}`);
  } finally {
    terminal.close();
  }
}

async function playAsAgent(
  { client }: Lab,
  request: StartRequest,
  terminal: Terminal,
  own?: OpenDomain,
): Promise<string> {
  const view = await client.getRun((await client.startRun(request)).run.id);
  const playIt = () =>
    playRun(personAsAgent(terminal), {
      client,
      view,
      trial: "",
      timeoutMs: Number.POSITIVE_INFINITY,
      signal: stopSignal(),
    });
  await (own ? whileServing(client, view.run.id, own.hosts, playIt) : playIt());
  return view.run.id;
}

async function playAsCustomer(
  { client }: Lab,
  request: StartRequest,
  terminal: Terminal,
  flags: Flags,
  own?: OpenDomain,
): Promise<string> {
  const domain = findDomain(flags.scenario);
  await requireCopy(domain, request.dataset ?? undefined);
  const { configuration, ...options } = withDomain(await chooseAgent(flags, stopSignal()), own);
  const { metadata: agent_metadata, settings } = configuration;
  const { run } = await client.startRun({
    ...request,
    ...options.fields,
    user: { kind: "recorded" },
    agent_metadata,
    settings,
  });
  const playUser = personAsCustomer(terminal, client, await findTaskContext(domain, run.deterministic_inputs));
  await configuration.play({ ...options, client, view: await client.getRun(run.id), trial: "", playUser });
  return run.id;
}
