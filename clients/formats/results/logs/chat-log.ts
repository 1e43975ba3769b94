import { z } from "zod";
import { TaskId } from "../../../../core/protocol/fields.ts";
import { isJsonObject } from "../../../../core/protocol/json.ts";
import { LIMITS } from "../../../../core/protocol/limits.ts";
import { clipped, counted } from "../../../../core/protocol/wording.ts";
import type { LogTool } from "../../../../scenarios/logs/wire.ts";
import { parsed } from "../../datasets/tasks.ts";
import type { Reader } from "../reader.ts";
import { refuseFile } from "../refuse-file.ts";
import type { ParsedRun, Results } from "../results.ts";
import { loggedRun } from "./logged-run.ts";
import { isBlank, LoggedMessage, readDialogue } from "./messages.ts";
import { readVerdict, VERDICT_FIELDS } from "./verdict.ts";

const MAX_NAMED = 12;

/** A tool of the provider's own, such as a web search, has only a type. */
const Tool = z.preprocess(
  (tool) => (isJsonObject(tool) ? (tool.function ?? { name: tool.type, ...tool }) : tool),
  z.object({
    name: z.string().min(1).max(LIMITS.labelChars),
    description: z.string().nullish(),
    parameters: z.record(z.string(), z.unknown()).nullish(),
  }),
);

const Entry = z.looseObject({
  messages: z.array(LoggedMessage),
  tools: z.array(Tool).nullish(),
  functions: z.array(Tool).nullish(),
  task_id: z.union([TaskId, z.int().transform(String)]).nullish(),
  trial: z.union([z.int(), z.string()]).nullish(),
  model: z.string().nullish(),
});
const READ_FIELDS = new Set([...Object.keys(Entry.shape), ...VERDICT_FIELDS]);

/** Reads conversations that are each `{messages}`, in the form of OpenAI's chat API. */
export class ChatLogReader implements Reader {
  readonly #file: string;
  readonly #warn: (message: string) => void;
  readonly #runs: ParsedRun[] = [];
  readonly #tools = new Map<string, LogTool>();
  readonly #models = new Set<string | undefined>();
  readonly #unread = new Set<string>();
  #listsTools = true;

  constructor(file: string, warn: (message: string) => void) {
    this.#file = file;
    this.#warn = warn;
  }

  add(given: unknown, line: number): void {
    const place = `${this.#file}, line ${line}`;
    const entry = parsed(Entry, given, place);
    const dialogue = readDialogue(entry.messages, place);
    if (dialogue.moves.length === 0) refuseFile(place, "it has no message from a user or an assistant. Take it out");
    const { verdict, reward } = readVerdict(entry, place);
    this.#runs.push(
      loggedRun({ task_id: entry.task_id ?? null, trial: entry.trial, verdict, reward }, dialogue, place),
    );

    const tools = entry.tools ?? entry.functions;
    this.#listsTools &&= Boolean(tools?.length);
    for (const { name, description, parameters } of tools ?? [])
      this.#addTool({ name, description: description ?? "", parameters: JSON.stringify(parameters ?? {}) });
    this.#models.add(entry.model ?? undefined);
    const fields = Object.keys(entry).filter((field) => !READ_FIELDS.has(field) && !isBlank(entry[field]));
    for (const what of [...fields.map((field) => `"${field}"`), ...dialogue.unread])
      this.#unread.add(clipped(what, 80));
  }

  finish(): Results {
    const [file, runs, models] = [this.#file, this.#runs, [...this.#models]];
    const unread = [...this.#unread];
    if (unread.length > 0) {
      const more = unread.length > MAX_NAMED ? ` and ${unread.length - MAX_NAMED} more` : "";
      this.#warn(`Not kept from ${file}: ${unread.slice(0, MAX_NAMED).join(", ")}${more}.`);
    }
    if (models.length > 1)
      this.#warn(
        `The conversations in ${file} are not all of one model, and make one set that names none. To tell them apart, split the file.`,
      );
    const partial = runs.filter(({ recorded_reward: reward }) => reward !== null && reward !== 0 && reward !== 1);
    if (partial.length > 0)
      this.#warn(
        `In ${file}, the reward of ${counted(partial.length, "conversation")} is neither 0 nor 1. Unless another field gives a verdict, only 1 is a pass.`,
      );
    return {
      files: [file],
      log: { tools: [...this.#tools.values()], listsTools: this.#listsTools, tasks: [] },
      agent: models.length === 1 && models[0] ? { model: models[0] } : {},
      settings: {},
      max_actions: LIMITS.actions,
      runs,
      tasks: () => [],
      secrets: [],
    };
  }

  #addTool(tool: LogTool): void {
    const earlier = this.#tools.get(tool.name);
    if (!earlier) this.#tools.set(tool.name, tool);
    else if (earlier.description !== tool.description || earlier.parameters !== tool.parameters)
      this.#unread.add(`later versions of the tool ${tool.name}`);
  }
}
