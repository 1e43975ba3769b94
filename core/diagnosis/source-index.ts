import type { Finding } from "../protocol/diagnosis.ts";
import { Count } from "../protocol/fields.ts";
import type { RecordedAction } from "../protocol/trace.ts";

/** The `source_index` field of a finding at this action. It is empty unless the action came from a file. */
export function sourceIndexAt(
  actions: readonly Pick<RecordedAction, "request">[],
  sequence: number | null,
): Pick<Finding, "source_index"> {
  const source_index = Count.safeParse(actions[(sequence ?? 0) - 1]?.request.source_index).data;
  return source_index === undefined ? {} : { source_index };
}
