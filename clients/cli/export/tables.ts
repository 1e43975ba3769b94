import type { EvidenceExport } from "../../../sdk/wire.ts";
import { recordOf } from "../../formats/exports/record.ts";
import { csv } from "../report/csv.ts";

export async function* jsonLines(runs: AsyncIterable<EvidenceExport>): AsyncGenerator<string> {
  for await (const evidence of runs) yield `${JSON.stringify(recordOf(evidence))}\n`;
}

export async function* csvLines(runs: AsyncIterable<EvidenceExport>): AsyncGenerator<string> {
  let header = true;
  for await (const evidence of runs) {
    const record = recordOf(evidence);
    const row = {
      ...record,
      findings: record.findings.join(" "),
      policy_breaches: record.policy_breaches.join(" "),
      messages: JSON.stringify(record.messages),
    };
    yield `${csv([row], { header })}\n`;
    header = false;
  }
}
