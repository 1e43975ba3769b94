import { TRANSFER } from "../common-tools.ts";
import type { Domain } from "../domain.ts";
import type { Value } from "../python/values.ts";
import { inField, type Shape } from "../shapes.ts";
import type { Tool } from "../tool.ts";
import { SECOND_EDITION } from "./second.ts";

interface Amendments extends Required<Pick<Domain, "revision" | "shapes" | "rules">> {
  /**
   * The domain's tools, built with the second edition's options. `secondEditionOf` drops `think` and rewords the
   * transfer tool.
   */
  tools: Tool[];
  /** For each tool by name, the arguments that are checked and reshaped before it runs. */
  arguments: Record<string, Record<string, Shape>>;
}

/** Derives a second-edition domain from a first-edition one. The result has no built-in data set. */
export function secondEditionOf(
  { sample: _sample, ...first }: Domain,
  { tools: given, arguments: checked, ...amended }: Amendments,
): Domain {
  const tools = given
    .filter(({ name }) => name !== "think")
    .map((tool) => withArguments(rewordTransferTool(tool), checked[tool.name]));
  return { ...first, ...amended, edition: SECOND_EDITION, tools };
}

/** Rewords the transfer tool for the second edition, in which a transfer does not end the conversation. */
export function rewordTransferTool(tool: Tool): Tool {
  const description = "Hand the customer over to a person, and then tell them so. Only for what you cannot resolve.";
  return tool.name === TRANSFER ? { ...tool, description } : tool;
}

function withArguments(tool: Tool, shapes: Record<string, Shape> | undefined): Tool {
  if (!shapes) return tool;
  const reshaped = (given: Record<string, Value>) =>
    Object.fromEntries(
      Object.entries(shapes).map(([name, shape]) => [name, inField(name, () => shape(given[name] ?? null))]),
    );
  return { ...tool, run: (db, given) => tool.run(db, { ...given, ...reshaped(given) }) };
}
