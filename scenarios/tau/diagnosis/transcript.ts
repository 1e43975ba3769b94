import type { Actor } from "../../../protocol/action.ts";
import type { Task } from "../../../protocol/dataset.ts";
import type { Finding } from "../../../protocol/diagnosis.ts";
import type { Outcome } from "../../../protocol/run.ts";
import type { ReplayedEpisode } from "../../scenario.ts";
import type { Changes, Tables } from "../database.ts";
import type { Domain } from "../domain.ts";
import { playReference, type Reference } from "../grade.ts";
import type { Dict } from "../python/values.ts";
import { exactArguments, type State } from "../state.ts";
import type { Tool } from "../tool.ts";

export interface World {
  domain: Domain;
  tables: Tables;
  task: Task;
}

export interface Message {
  sequence: number;
  actor: Actor;
  text: string;
  /** A scripted customer could not follow the agent. */
  unsure: boolean;
}

export interface Call {
  sequence: number;
  name: string;
  /** Undefined when there is no such tool. */
  tool: Tool | undefined;
  given: Dict;
  ok: boolean;
  output: string;
  before: Changes;
  after: Changes;
}

/** An ended run, laid out for the rules that explain it. */
export interface Case extends World {
  reference: Reference;
  messages: Message[];
  calls: Call[];
  /** What the agent wrote beside its tool calls, which nobody heard. */
  asides: Message[];
  final: State;
  outcome: Outcome;
  /** The sequence of the last action. */
  last: number | null;
}

export function layOut(world: World, { actions, finalState, outcome }: ReplayedEpisode<State>): Case {
  const found: Case = {
    ...world,
    reference: playReference(world.domain.tools, world.tables, world.task),
    ...{ messages: [], calls: [], asides: [] },
    ...{ final: finalState, outcome, last: actions.at(-1)?.sequence ?? null },
  };
  for (const action of actions) {
    const { sequence, actor, request, call, response } = action;
    if (actor === "agent" && typeof request.reasoning === "string") {
      found.asides.push({ sequence, actor, text: request.reasoning, unsure: false });
    }
    if (request.action === "respond" && response.ok) {
      found.messages.push({ sequence, actor, text: String(request.content), unsure: request.unsure === true });
    } else if (request.action === "call_tool" && actor === "agent" && call) {
      found.calls.push({
        ...{ sequence, name: call.name, given: exactArguments(action), ok: response.ok },
        tool: world.domain.tools.find(({ name }) => name === call.name),
        output: String(response.ok ? response.result.output : response.failure.details.output),
        ...{ before: action.before.changes, after: action.after.changes },
      });
    }
  }
  return found;
}

/** What one player wrote before an action. */
export function saidBy(actor: Actor, { messages }: Case, before = Number.POSITIVE_INFINITY): Message[] {
  return messages.filter((message) => message.actor === actor && message.sequence < before);
}

/** The agent's by a rule, unless `more` says otherwise. */
export function finding(
  code: string,
  action_sequence: number | null,
  message: string,
  more: Partial<Pick<Finding, "owner" | "basis">> & Finding["details"] = {},
): Finding {
  const { owner = "agent", basis = "rule", ...details } = more;
  return { code, owner, action_sequence, message: message.toWellFormed(), basis, details };
}
