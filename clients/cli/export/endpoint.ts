import { validateHeaderName, validateHeaderValue } from "node:http";
import { OTLPExporterError } from "@opentelemetry/otlp-exporter-base";
import { convertLegacyHttpOptions, createOtlpHttpExportDelegate } from "@opentelemetry/otlp-exporter-base/node-http";
import {
  type IExportTraceServiceResponse,
  JsonTraceSerializer,
  ProtobufTraceSerializer,
  TraceExporterMetricsHelper,
} from "@opentelemetry/otlp-transformer";
import { maskCredentials } from "../../../core/protocol/credentials.ts";
import { parseHttpUrl } from "../../../core/protocol/urls.ts";
import { clipped, counted } from "../../../core/protocol/wording.ts";
import { TavernBenchError } from "../../../sdk/errors.ts";
import type { Span } from "../../formats/exports/otlp.ts";
import { errorCode } from "../../formats/file-error.ts";
import { UsageError } from "../errors.ts";

const TRACES_PATH = "v1/traces";
const REPLY_CHARS = 300;
const PROTOCOLS = new Map([
  ["http/protobuf", { serializer: ProtobufTraceSerializer, contentType: "application/x-protobuf" }],
  ["http/json", { serializer: JsonTraceSerializer, contentType: "application/json" }],
]);
const ADVICE = new Map([
  [401, "Check OTEL_EXPORTER_OTLP_HEADERS, which is written as name=value,name=value."],
  [403, "Check OTEL_EXPORTER_OTLP_HEADERS, which is written as name=value,name=value."],
  [404, "Check the endpoint's path."],
  [413, "A request holds one run. Raise the receiver's limit, or leave out --with-content."],
  [415, "Try the other of http/protobuf and http/json in OTEL_EXPORTER_OTLP_PROTOCOL."],
]);

/** An OTLP endpoint did not take a trace. */
class EndpointError extends TavernBenchError {
  override readonly name = "EndpointError";
}

export interface Delivery {
  /** The address without its query, which may hold a key. */
  endpoint: string;
  runs: number;
  spans: number;
  rejected_spans: number;
  /** What the endpoint said of the traces that it took in part, or with a warning. */
  warnings: string[];
}

/**
 * Checks the endpoint's settings, and returns the function that sends it traces. OpenTelemetry's own exporter reads the
 * variables for headers, certificates, compression and the timeout, and retries what may be retried.
 */
export async function openEndpoint(flag?: string): Promise<(traces: AsyncIterable<Span[]>) => Promise<Delivery>> {
  const url = tracesUrl(flag);
  const { serializer, contentType } = chosenProtocol();
  const options = convertLegacyHttpOptions({ url: url.href }, "TRACES", TRACES_PATH, { "Content-Type": contentType });
  const { "Content-Type": _type, ...headers } = await options.headers();
  checkHeaders(headers);
  const secrets = [
    ...Object.values(headers).flatMap((value) => [value, ...value.split(" ")]),
    ...url.searchParams.values(),
  ];
  // A server may quote the request's headers in its reply.
  const shown = (text: string) => clipped(maskCredentials(text, secrets), REPLY_CHARS);

  // The exporter only logs a partial success, so the reply is taken as it is being read.
  let reply: Uint8Array;
  const deserializeResponse = (data: Uint8Array) => {
    reply = data;
    return {};
  };
  const exporter = createOtlpHttpExportDelegate(
    options,
    { ...serializer, deserializeResponse },
    "otlp_http_span_exporter",
    TraceExporterMetricsHelper,
    undefined,
  );
  async function send(spans: Span[]): Promise<IExportTraceServiceResponse> {
    reply = new Uint8Array();
    await new Promise<void>((resolve, reject) =>
      exporter.export(spans, ({ error }) => (error ? reject(error) : resolve())),
    );
    return readReply(reply);
  }

  return async (traces) => {
    const delivery: Delivery = {
      endpoint: url.origin + url.pathname,
      runs: 0,
      spans: 0,
      rejected_spans: 0,
      warnings: [],
    };
    for await (const spans of traces) {
      const { partialSuccess } = await send(spans).catch((error: Error) => {
        const taken = delivery.runs > 0 ? ` It had taken ${counted(delivery.runs, "run")}.` : "";
        throw new EndpointError(`Cannot send to ${delivery.endpoint}: ${whyNot(error, shown)}${taken}`);
      });
      delivery.runs++;
      delivery.spans += spans.length;
      // In JSON, a 64-bit count is a string.
      delivery.rejected_spans += Number(partialSuccess?.rejectedSpans) || 0;
      const warning = shown(String(partialSuccess?.errorMessage ?? ""));
      if (warning && !delivery.warnings.includes(warning)) delivery.warnings.push(warning);
    }
    return delivery;
  };
}

/** OpenTelemetry falls back on localhost when an address is missing or mistyped. An export goes only where it is told. */
function tracesUrl(flag: string | undefined): URL {
  const { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: exact, OTEL_EXPORTER_OTLP_ENDPOINT: base } = process.env;
  const given = flag ?? (exact || base || undefined);
  if (given === undefined)
    throw new UsageError("--format otlp needs --out, --endpoint or OTEL_EXPORTER_OTLP_ENDPOINT.");
  const url = parseHttpUrl(given);
  if (!url) throw new UsageError("The OTLP endpoint must be an address that starts with http:// or https://.");
  if (url.username || url.password)
    throw new UsageError("The OTLP endpoint's address has a password. Put that in OTEL_EXPORTER_OTLP_HEADERS.");
  const isWhole = (flag === undefined && exact) || url.pathname.endsWith(`/${TRACES_PATH}`);
  if (!isWhole) url.pathname = `${url.pathname.replace(/\/$/, "")}/${TRACES_PATH}`;
  return url;
}

function chosenProtocol() {
  const name =
    process.env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || process.env.OTEL_EXPORTER_OTLP_PROTOCOL || "http/protobuf";
  const protocol = PROTOCOLS.get(name);
  if (protocol) return protocol;
  throw new UsageError(
    `The OTLP protocol ${name} is not supported. Set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL to http/protobuf or http/json, and use the receiver's HTTP port.`,
  );
}

/** Node's own error would quote the header. */
function checkHeaders(headers: Record<string, string>): void {
  try {
    for (const [name, value] of Object.entries(headers)) {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    }
  } catch {
    throw new UsageError("The OTLP headers are not valid. Write OTEL_EXPORTER_OTLP_HEADERS as name=value,name=value.");
  }
}

/** Some receivers answer in JSON whatever they were sent, and a site's front page may answer anything with a 200. */
function readReply(reply: Uint8Array): IExportTraceServiceResponse {
  const first = new TextDecoder().decode(reply).trimStart()[0];
  // A reply in protobuf starts with a line feed's byte, and its next byte is a length, which may be any character's.
  const isProtobuf = reply[0] === 0x0a && (Number(reply[1]) > 0x7f || reply[1] === reply.length - 2);
  if (isProtobuf) return ProtobufTraceSerializer.deserializeResponse(reply);
  if (first === "<") throw new Error("it answered with a web page, so it is no OTLP receiver");
  return first === "{" ? JsonTraceSerializer.deserializeResponse(reply) : {};
}

function whyNot(error: Error, shown: (text: string) => string): string {
  if (!(error instanceof OTLPExporterError))
    return errorCode(error) === "ECONNREFUSED" ? "nothing is listening there." : `${shown(error.message)}.`;
  if (error.code === undefined) return "it was still busy or unavailable after retries.";
  // A refusal in protobuf has its message as plain text, among a few bytes that are not.
  const body = shown((error.data ?? "").replace(/[\p{Cc}\uFFFD]+/gu, " ").trim());
  return [`it answered ${error.code}${body && ` (${body})`}.`, ADVICE.get(error.code) ?? []].flat().join(" ");
}
