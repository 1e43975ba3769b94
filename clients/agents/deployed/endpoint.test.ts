import { expect, it } from "vitest";
import { endpointOf, isPlainUrl, settingsOf } from "./endpoint.ts";

const KEY = { TAVERNBENCH_AGENT_API_KEY: "open-sesame" };

it.each([
  ["https://a.test/chat", {}, {}],
  ["https://a.test/chat", KEY, { Authorization: "Bearer open-sesame" }],
  ["http://localhost:3000", { ...KEY, TAVERNBENCH_AGENT_KEY_HEADER: "X-API-Key" }, { "X-API-Key": "open-sesame" }],
  ["https://ada:p%40ss@a.test/chat", {}, { Authorization: `Basic ${btoa("ada:p@ss")}` }],
])("signs in to %s with %j", (url, env, headers) => {
  expect(endpointOf(url, env).headers).toEqual(headers);
});

it.each([
  ["a.test/open-sesame", {}, "http or https"],
  ["http://a.test/chat", KEY, "must use https"],
  ["http://a.test/chat?api_key=open-sesame", {}, "must use https"],
  ["https://ada:open-sesame@a.test", KEY, "not both"],
  ["https://a.test", { TAVERNBENCH_AGENT_API_KEY: "open-sesame\nmore" }, "one line"],
  ["https://a.test", { ...KEY, TAVERNBENCH_AGENT_KEY_HEADER: "X-Key: open-sesame" }, "name of a header"],
])("refuses %s with %j, and quotes no key", (url, env, cause) => {
  expect(() => endpointOf(url, env)).toThrow(cause);
  expect(() => endpointOf(url, env)).not.toThrow("open-sesame");
});

it("records a URL without its user and query, and still tells two queries apart", () => {
  const [one, other] = ["a", "b"].map((arm) => settingsOf(endpointOf(`https://ada:pw@a.test/chat?arm=${arm}#x`, {})));
  expect(one).toEqual({
    agent_url: "https://a.test/chat",
    agent_url_query: expect.stringMatching(/^with a query of hash \w{8}$/),
  });
  expect(other.agent_url_query).not.toBe(one.agent_url_query);
});

it("repeats only a URL that can hold no key", () => {
  const urls = ["https://a.test/chat", "https://a.test/?k=1", "https://ada@a.test", "https://a.test/open-sesame"];
  expect(urls.filter((url) => isPlainUrl(url, KEY))).toEqual(["https://a.test/chat"]);
});
