import type { Dict } from "../../../scenarios/tau/python/values.ts";
import type { Results } from "./results.ts";

/** Reads the runs of one file, in one format, as they stream past. */
export interface Reader {
  /** Takes one run's entry, as plain JSON in which each call's arguments are still text, and the line that it starts on. */
  add(entry: unknown, line: number): void;
  /** `header` is the object that held the entries, if one did. */
  finish(header: Dict | undefined): Results;
}
