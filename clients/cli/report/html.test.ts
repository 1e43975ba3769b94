import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { omissionSentences } from "../../../core/protocol/report-file.ts";
import { ProtocolError } from "../../../sdk/errors.ts";
import { reported } from "../../../test/support/reports.ts";
import { packReport } from "./html.ts";

const KEY = `tb_${"a1".repeat(16)}`;
const LINK = `http://127.0.0.1:1/local/sign-in/${"b2".repeat(16)}`;
const listRunFilters = async () => ({ cause: [], finding: [] });
const sameForAll = { listRunFilters, export: async () => ({ text: "Hello." }) };
const unpacked = (elements) => elements.map((one) => gunzipSync(Buffer.from(/>(.*)</.exec(one)[1], "base64"))).join();

it("gives a page to the failed runs, and to a passed one only if it has a finding", async () => {
  const set = reported(["PFU", "PP-"]);
  set.report.policy = [{ code: "rude", count: 1, run_ids: ["run_1_1_P"] }];
  const { file } = await packReport(sameForAll, { sets: [set] }, Infinity);
  expect(file.run_ids.toSorted()).toEqual(["run_0_1_F", "run_1_1_P"]);
  expect(omissionSentences(file)).toEqual([]);
});

it("stops at the limit with a run of each cause and each task, and names the rest", async () => {
  const subject = { sets: [reported(["FFFG", "FFFF", "FFFF"])] };
  const runBytes = (await packReport(sameForAll, subject, Infinity)).elements[1].length;
  const { file, elements } = await packReport(sameForAll, subject, 4 * runBytes);
  expect(file.run_ids).toEqual(["run_0_0_F", "run_0_3_G", "run_1_0_F", "run_2_0_F"]);
  expect(elements).toHaveLength(5);
  expect(new Set([...file.run_ids, ...file.left_out.too_large]).size).toBe(12);
  expect(omissionSentences(file)).toEqual([expect.stringContaining("so 8 runs have no page")]);
});

it("leaves out a run that has a secret or a broken seal, and masks a secret in the figures' text", async () => {
  const texts = { run_0_0_F: KEY, run_0_1_F: LINK, run_0_2_F: "Hello." };
  const client = {
    listRunFilters,
    export: async (id) => (texts[id] ? { text: texts[id] } : Promise.reject(new ProtocolError("Not verified."))),
  };
  const { file, elements } = await packReport(client, { sets: [reported(["FFFF"], { label: `${KEY} ${LINK}` })] }, 1e6);
  expect(file).toMatchObject({
    run_ids: ["run_0_2_F"],
    left_out: { holds_secret: ["run_0_0_F", "run_0_1_F"], unverified: ["run_0_3_F"], too_large: [] },
  });
  expect(unpacked(elements)).toContain("Hello.");
  expect(unpacked(elements)).not.toMatch(/a1a1|b2b2/);
});

it("fails when the lab does, and does not blame the run", async () => {
  const client = { listRunFilters, export: () => Promise.reject(new Error("The lab is down.")) };
  await expect(packReport(client, { sets: [reported(["F"])] }, 1e6)).rejects.toThrow("The lab is down.");
});

it("leaves out the instructions that the lab kept, which no page would show the sender", async () => {
  const sets = [reported(["F"], { instructions: "Our secret prompt." })];
  expect(unpacked((await packReport(sameForAll, { sets }, 1e6)).elements)).not.toContain("secret prompt");
});
