import type { EvidenceExport } from "../../../sdk/wire.ts";
import { otlpLine, type Span, spansOf } from "../../formats/exports/otlp.ts";

// The command imports this module only for --format otlp, so that no other waits for OpenTelemetry's packages to load.

export { openEndpoint } from "./endpoint.ts";

export async function* tracesOf(runs: AsyncIterable<EvidenceExport>, withContent?: boolean): AsyncGenerator<Span[]> {
  for await (const evidence of runs) yield spansOf(evidence, { withContent });
}

export async function* otlpLines(runs: AsyncIterable<EvidenceExport>, withContent?: boolean): AsyncGenerator<string> {
  for await (const spans of tracesOf(runs, withContent)) yield otlpLine(spans);
}
