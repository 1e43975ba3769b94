import { setTimeout as sleep } from "node:timers/promises";
import { excerptsOf } from "../../core/episode/recorded-output.ts";
import { isJsonObject } from "../../core/protocol/json.ts";
import { parseJsonObject } from "../../core/protocol/parse-json.ts";
import type { ToolInput, ToolResult, ToolSpec } from "../../core/protocol/tool-calls.ts";
import { referencesIn } from "../../scenarios/tau/own/hints.ts";
import type { DatasetContent } from "../../scenarios/tau/wire.ts";
import { READ_WROTE_PREFIX } from "./hosts/pool.ts";
import type { OpenDomain } from "./open.ts";
import { crashProblem, type Problem } from "./problems.ts";
import { hasResult, type PlayedStep } from "./references.ts";

/** Long enough for a clock that shows seconds to move. */
const CLOCK_TICK_MS = 1100;
const MAX_CALLS_OF_A_TOOL = 20;
const REMEDY = "Work out ids and times from the records, so that the same call always gives the same result.";

type Tried = { input: ToolInput; result: ToolResult };

/**
 * Finds the tools that give another result the second time, in the same process or in a new one. A tool that no reference
 * calls is tried with arguments from the tasks and the records.
 */
export async function problemsOfTools(
  domain: OpenDomain,
  steps: PlayedStep[],
  content: DatasetContent,
): Promise<Problem[]> {
  const { draft, hosts } = domain;
  const about = (name: string) => ({ file: draft.files.tools, place: `tool ${name}` });
  const problems: Problem[] = [];
  const tried = new Map<string, Tried[]>();
  const guess = argumentGuesser(steps, content);
  for (const tool of hosts.tools) {
    const own = steps.filter(({ input }) => input.name === tool.name);
    const calls = own.flatMap(({ input, answer }) => (hasResult(answer) ? { input, result: answer } : []));
    if (own.length === 0) {
      const input = { name: tool.name, arguments: guess(tool), changes: [] };
      const answer = await hosts.call(input);
      if (hasResult(answer) && !answer.error) calls.push({ input, result: answer });
      else if (!hasResult(answer)) {
        const problem = crashProblem(draft, tool.name, answer, `with the guess ${input.arguments}`);
        problems.push(answer.crash.startsWith(READ_WROTE_PREFIX) ? problem : { ...problem, severity: "warning" });
      } else {
        const message = `No reference calls it, and it refused the guess ${input.arguments}, so it is not checked.`;
        problems.push({
          ...about(tool.name),
          code: "tool_not_tried",
          severity: "warning",
          message,
          remedy: "List a call of it in a task.",
        });
      }
    }
    tried.set(tool.name, calls.slice(0, MAX_CALLS_OF_A_TOOL));
  }

  await sleep(CLOCK_TICK_MS);
  const fresh = await domain.startAfresh();
  try {
    for (const [name, calls] of tried) {
      const message =
        (await findDifference(calls, hosts)) ?? (await findDifference(calls, fresh)) ?? findToday(calls, content);
      if (message)
        problems.push({ ...about(name), code: "not_repeatable", severity: "error", message, remedy: REMEDY });
    }
  } finally {
    await fresh.stop();
  }
  return problems;
}

async function findDifference(calls: Tried[], hosts: OpenDomain["hosts"]): Promise<string | undefined> {
  for (const { input, result } of calls) {
    const again = await hosts.call(input);
    const [first, second] = [textOf(result), hasResult(again) ? textOf(again) : again.crash];
    if (first === second) continue;
    const { recorded, replayed } = excerptsOf(first, second);
    return `It gave another result the second time, for ${input.arguments}: “${recorded}”, and then “${replayed}”.`;
  }
  return undefined;
}

/** A second try cannot show that a tool reads the date. */
function findToday(calls: Tried[], { tables }: DatasetContent): string | undefined {
  const now = new Date();
  const days = [now.toISOString().slice(0, 10), now.toLocaleDateString("sv")];
  const day = days.find((one) =>
    calls.some(({ input, result }) => textOf(result).includes(one) && !input.arguments.includes(one)),
  );
  const isInRecords = day && Object.values(tables).some((records) => records.some(([, text]) => text.includes(day)));
  return day && !isInRecords
    ? `Its result has today's date, ${day}, which is in no record, so it may read the clock.`
    : undefined;
}

function textOf({ output, changes }: ToolResult): string {
  return [output, ...changes.flat()].join(" ");
}

/** Fills each required argument with a value that a task gives it, an id or a field of that name, or else any of its type. */
function argumentGuesser(steps: PlayedStep[], content: DatasetContent): (tool: ToolSpec) => string {
  const firstRecords = Object.values(content.tables).map((records) => records[0]?.[1] ?? "{}");
  const idsByName = Object.entries(referencesIn(content)).map(
    ([name, table]) => [name, content.tables[table]?.[0]?.[0]] as const,
  );
  const fieldsOf = (json: string) => Object.entries(parseJsonObject(json) ?? {});
  const seen = new Map([
    ...firstRecords.flatMap(fieldsOf),
    ...idsByName,
    ...steps.toReversed().flatMap(({ input }) => fieldsOf(input.arguments)),
  ]);
  const byType: Record<string, unknown> = { integer: 1, number: 1, boolean: false, array: [], object: {} };
  return ({ parameters: { properties, required } }) => {
    const guessed = (Array.isArray(required) ? required : []).map((name) => {
      const schema = Object(isJsonObject(properties) && properties[name]);
      return [name, schema.enum?.[0] ?? seen.get(name) ?? byType[schema.type] ?? "a"];
    });
    return JSON.stringify(Object.fromEntries(guessed));
  };
}
