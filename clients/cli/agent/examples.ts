import { extname } from "node:path";
import { isJsonObject } from "../../../core/protocol/json.ts";
import { parseJson } from "../../../core/protocol/parse-json.ts";
import { FileError } from "../../formats/file-error.ts";
import { readJsonFile, readPlainText } from "../../formats/files.ts";

/**
 * Reads few-shot examples. A .txt or .md file is a single example. Any other file holds JSON Lines or one JSON array,
 * whose items are strings or, as in τ-bench's files, objects with the text in `messages_display`.
 */
export async function readExamples(path: string): Promise<string[]> {
  const text = await readPlainText(path);
  if (text.trim() === "") throw new FileError(`Cannot read ${path}: it is empty.`);
  if ([".txt", ".md"].includes(extname(path).toLowerCase())) return [text.trim()];

  const entries = text.trimStart().startsWith("[")
    ? ((await readJsonFile(path)) as unknown[]).map((value, index) => ({ place: `item ${index + 1}`, value }))
    : jsonLines(path, text);
  if (entries.length === 0) throw new FileError(`Cannot read ${path}: it has no examples.`);
  return entries.map(({ place, value }) => {
    const example = isJsonObject(value) ? value.messages_display : value;
    if (typeof example === "string" && example.trim() !== "") return example.toWellFormed();
    throw new FileError(
      `Cannot read ${path}: ${place} is neither a text nor an object with one in "messages_display".`,
    );
  });
}

function jsonLines(path: string, text: string): { place: string; value: unknown }[] {
  return text.split("\n").flatMap((line, index) => {
    const place = `line ${index + 1}`;
    try {
      return line.trim() === "" ? [] : { place, value: parseJson(line) };
    } catch {
      throw new FileError(`Cannot read ${path}: ${place} is not JSON. Write one example a line, or use a .txt file.`);
    }
  });
}
