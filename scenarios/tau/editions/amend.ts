import { TRANSFER } from "../common-tools.ts";
import type { Domain } from "../domain.ts";
import type { Value } from "../python/values.ts";
import { inField, type Shape } from "../shapes.ts";
import type { Tool } from "../tool.ts";
import { SECOND_EDITION } from "./second.ts";

interface Amendments extends Required<Pick<Domain, "revision" | "shapes" | "rules">> {
  /** The domain's tools, made with this edition's options. Those that the edition lacks or rewords are seen to here. */
  tools: Tool[];
  /** By tool, the arguments that are checked and reshaped before it runs. */
  arguments: Record<string, Record<string, Shape>>;
}

/** A first-edition domain under the second's rules. It has no built-in data. */
export function secondEditionOf(
  { sample: _sample, ...first }: Domain,
  { tools: given, arguments: checked, ...amended }: Amendments,
): Domain {
  const tools = given
    .filter(({ name }) => name !== "think")
    .map((tool) => withArguments(withoutEnding(tool), checked[tool.name]));
  return { ...first, ...amended, edition: SECOND_EDITION, tools };
}

/** In the second edition, only the customer can end a conversation. */
export function withoutEnding(tool: Tool): Tool {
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
