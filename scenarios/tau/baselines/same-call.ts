import { readToolCall } from "../../../core/episode/tool-call.ts";
import type { JsonObject } from "../../../core/protocol/json.ts";

/** Compares arguments as text, since a history holds the number 1.5 as the string "1.5". */
export function sameCall(a: JsonObject, b: JsonObject): boolean {
  const [left, right] = [a, b].map((request) => {
    const read = readToolCall(request);
    return (
      read.ok &&
      request.action === "call_tool" &&
      JSON.stringify([
        read.call.name,
        Object.entries(read.call.arguments)
          .map(([key, value]) => `${key} ${JSON.stringify(value).replaceAll('"', "")}`)
          .sort(),
      ])
    );
  });
  return left !== false && left === right;
}
