import { useQuery } from "@tanstack/react-query";
import { type ReactNode, use } from "react";
import type { Run } from "../../core/protocol/run.ts";
import { reportQuery } from "../api.ts";
import { agentWords, capWords, instructionWords, type Played } from "./agent-words.ts";
import { Command, LocalLab } from "./command.tsx";

/** The command that forks a run at an action. The run's set supplies its cap, its price and any kept instructions. */
export function ForkCommand({ run, sequence }: { run: Run; sequence: number }): ReactNode {
  const { id, trial_set_id: setId, agent_metadata, settings, environment, deterministic_inputs: inputs } = run;
  const { data } = useQuery({ ...reportQuery(String(setId)), enabled: setId !== null, staleTime: 60_000 });
  const set = data?.trial_set;
  const played: Played = {
    agent_metadata,
    settings,
    domain: environment.domain,
    isImport: run.origin === "import",
    user: inputs.user,
    dataset: inputs.dataset,
    budget: set?.budget,
  };
  const words = [
    `fork ${id} --at ${sequence}`,
    ...agentWords(played, use(LocalLab)),
    ...instructionWords(played, set?.instructions !== undefined),
    ...capWords(played),
  ];
  return <Command words={words} scope={setId ?? id} />;
}
