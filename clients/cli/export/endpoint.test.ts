import { gunzipSync } from "node:zlib";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { receiver, spansIn } from "../../../test/support/otlp.ts";
import { BYE, serviceRun } from "../../../test/support/service.ts";
import { spansOf } from "../../formats/exports/otlp.ts";
import { openEndpoint } from "./endpoint.ts";

const played = serviceRun("retail", 0).play(BYE);
played.end();
const TRACE = spansOf({ run: played.view().run, trace: played.trace });

const setVariables = (variables) => {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(`OTEL_EXPORTER_OTLP_${name}`, value);
};
const sendTwo = async (flag?) => (await openEndpoint(flag))([TRACE, TRACE]);

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (name.startsWith("OTEL_")) vi.stubEnv(name, undefined);
});
afterEach(() => vi.unstubAllEnvs());

it("sends protobuf by default, and tries a busy receiver again", async () => {
  const { url, requests } = await receiver((nth) => (nth === 1 ? [503, "", { "Retry-After": "1" }] : [200, ""]));
  expect(await sendTwo(url)).toEqual({
    endpoint: `${url}/v1/traces`,
    runs: 2,
    spans: 4,
    rejected_spans: 0,
    warnings: [],
  });
  expect(requests).toHaveLength(3);
  expect(requests[2].headers["content-type"]).toBe("application/x-protobuf");
  expect(requests[2].body.toString("hex")).toContain(TRACE[0].spanContext().traceId);
});

it.each([
  ["ENDPOINT", "/otel/v1/traces"],
  ["TRACES_ENDPOINT", "/otel/"],
])("follows the standard variables, with %s", async (name, path) => {
  const { url, requests } = await receiver();
  setVariables({ [name]: `${url}/otel/`, HEADERS: "x-key=a%20b", PROTOCOL: "http/json", COMPRESSION: "gzip" });
  await sendTwo();
  expect(requests[0]).toMatchObject({ url: path, headers: { "x-key": "a b", "content-type": "application/json" } });
  expect(spansIn(JSON.parse(gunzipSync(requests[0].body)))).toHaveLength(2);
});

it.each([
  ["JSON", '{"partialSuccess": {"rejectedSpans": "1", "errorMessage": "old"}}'],
  ["protobuf", Buffer.from("0a07080112036f6c64", "hex")],
])("reports a partial success in %s", async (_encoding, body) => {
  const { url } = await receiver(() => [200, body]);
  expect(await sendTwo(url)).toMatchObject({ rejected_spans: 2, warnings: ["old"] });
});

it.each([
  [
    401,
    "No key sesame-open or sesame-query",
    /answered 401 \(No key .*OTEL_EXPORTER_OTLP_HEADERS.* It had taken 1 run\.$/,
  ],
  [200, "<!doctype html>", /no OTLP receiver/],
])("explains a reply of %i, and shows no key", async (status, body, expected) => {
  const { url } = await receiver((nth) => (nth === 1 ? [200, ""] : [status, body]));
  setVariables({ HEADERS: "authorization=Bearer sesame-open" });
  const { message } = await sendTwo(`${url}?key=sesame-query`).catch((error) => error);
  expect(message).toMatch(expected);
  expect(message).not.toContain("sesame");
});

it.each([
  [() => ({}), /needs --out, --endpoint or/],
  [(url) => ({ ENDPOINT: url.replace("http://", "") }), /starts with http/],
  [(url) => ({ ENDPOINT: url.replace("//", "//me:sesame@") }), /has a password/],
  [(url) => ({ ENDPOINT: url, PROTOCOL: "grpc" }), /grpc is not supported/],
  [(url) => ({ ENDPOINT: url, HEADERS: "Bearer sesame=x" }), /headers are not valid/],
])("refuses wrong settings before it sends: %#", async (variablesFor, expected) => {
  setVariables(variablesFor((await receiver()).url));
  const { name, message } = await openEndpoint().catch((error) => error);
  expect({ name, message }).toEqual({ name: "UsageError", message: expect.stringMatching(expected) });
  expect(message).not.toContain("sesame");
});
