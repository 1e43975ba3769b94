import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { signInLink } from "../../clients/cli/local/control.ts";
import { startRuntime } from "../../clients/cli/local/runtime.ts";
import { identify } from "../../core/episode/dataset.ts";
import { openApiDocument } from "../../core/protocol/openapi.ts";
import { REGISTRY } from "../../scenarios/registry.ts";
import { Client } from "../../sdk/index.ts";
import { API } from "../../sdk/wire.ts";
import { openStoredDatabase, ROOT, sandbox } from "../support/command.ts";
import { findLosses } from "./openapi-losses.ts";
import { behaviourOf } from "./probes.ts";

const RELEASES = readdirSync(import.meta.dirname, { withFileTypes: true }).filter((entry) => entry.isDirectory());
const KEPT_IN_DIAGNOSIS = ["verdict", "label", "readings", "bisection"];
const current = () => JSON.parse(JSON.stringify(openApiDocument(API, "cookie")));

function newBox() {
  const box = sandbox();
  onTestFinished(() => box.dispose());
  return box;
}

it("has a release to hold the code to", () => {
  expect(RELEASES).not.toEqual([]);
});

describe.each(RELEASES.map(({ name }) => name))("release %s", (name) => {
  const pathOf = (file) => join(import.meta.dirname, name, file);
  const read = (file) => JSON.parse(gunzipSync(readFileSync(pathOf(`${file}.json.gz`))).toString());
  const stored = read("lab");

  function unpack(box) {
    execFileSync("tar", ["-xzf", pathOf("storage.tar.gz"), "-C", box.folder]);
    return join(box.folder, "storage");
  }

  it("has lost nothing from the OpenAPI document", () => {
    expect(findLosses(read("openapi"), current())).toEqual([]);
  });

  it("has each of its scenario builds still, behaving as it did", () => {
    const datasets = (stored.datasets ?? []).map((content) => ({ id: identify(content).id, content }));
    const changed = read("probes").filter((probe) => {
      const scenario = REGISTRY.find(
        probe,
        datasets.find(({ id }) => id === probe.deterministic_inputs.dataset),
      );
      return !scenario || behaviourOf(scenario, probe.deterministic_inputs, probe.requests) !== probe.behaviour;
    });
    expect(
      changed.map(({ scenario, deterministic_inputs }) => `${scenario.id}, task ${deterministic_inputs.task_id}`),
    ).toEqual([]);
  });

  it("has exports that verify and replay offline", async () => {
    const box = newBox();
    for (const evidence of read("exports")) {
      writeFileSync(join(box.folder, "run.json"), JSON.stringify(evidence));
      const { stdout } = await box.run(["verify", "run.json", "--json"]);
      const matches = evidence.run.deterministic_inputs.dataset?.startsWith("ds_") ? null : true;
      expect(JSON.parse(stdout)).toMatchObject({ seal: "verified", replay: { matches } });
    }
  });

  it("has a stored lab that opens whole an hour later", async () => {
    const box = newBox();
    const dist = join(box.folder, "dist");
    cpSync(join(ROOT, "dist"), dist, { recursive: true });
    const clock = `Date.now = () => ${Date.parse(stored.recorded_at) + 60 * 60_000};\n`;
    writeFileSync(join(dist, "lab/worker.js"), clock + readFileSync(join(dist, "lab/worker.js"), "utf8"));
    using logged = vi.spyOn(console, "error");
    const { host, stop } = await startRuntime({
      dist,
      storage: unpack(box),
      port: 0,
      variables: { CONTROL_SECRET: "test" },
    });
    onTestFinished(stop);
    const client = new Client({ host, apiKey: stored.api_key });

    for (const { review, ...evidence } of read("exports")) {
      // A later engine may give another cause, but what people, models and forks said of the run is stored.
      const kept = Object.entries(review.diagnosis).filter(([name]) => KEPT_IN_DIAGNOSIS.includes(name));
      expect(await client.export(evidence.run.id)).toMatchObject({
        ...evidence,
        review: { notes: review.notes, diagnosis: Object.fromEntries(kept) },
      });
      expect((await client.replay(evidence.run.id)).matches).toBe(true);
    }
    for (const [id, score] of Object.entries(stored.scores))
      expect((await client.getTrialSet(id)).report.pass_hat_k[0].value).toBe(score);
    expect((await client.export(stored.left_active)).run).toMatchObject({
      action_count: 5,
      outcome: { reason: "episode_interrupted" },
    });
    expect((await client.replay(stored.left_active)).matches).toBe(true);

    const signedIn = await fetch(await signInLink({ host, controlSecret: "test" }, "/"), { redirect: "manual" });
    const { study } = await (
      await fetch(`${host}/api/v1/study`, { headers: { Cookie: signedIn.headers.get("Set-Cookie").split(";")[0] } })
    ).json();
    expect(study.participants).toMatchObject([{ code: "P1", runs: { initial: 1 } }]);
    expect(logged.mock.calls).toEqual([]);
  });

  it("has a stored lab that is swept as soon as it starts, once all in it has expired", async () => {
    const box = newBox();
    cpSync(unpack(box), join(box.home, "storage"), { recursive: true });
    const database = openStoredDatabase(box.home);
    for (const table of ["runs", "trial_sets"])
      database.exec(`UPDATE ${table} SET expires_at = '2020-01-01T00:00:00.000000Z'`);
    database.close();

    const { client, child, exited } = await box.serve();
    await expect
      .poll(async () => (await client.status()).lab.sweeps.map(({ ok }) => ok), { timeout: 30_000 })
      .toEqual([true, true]);
    child.kill();
    await exited;
    const left =
      "SELECT (SELECT count(*) FROM runs) + (SELECT count(*) FROM trial_sets) + (SELECT count(*) FROM trace_chunks) AS rows";
    expect(openStoredDatabase(box.home).prepare(left).get().rows).toBe(0);
  });
});

it.each([
  ["is gone or renamed", ({ paths }) => delete paths["/health"]],
  ["200.run.origin is gone", ({ components }) => delete components.schemas.Run.properties.origin],
  ["error.code may now be absent", ({ components }) => components.schemas.Failure.required.splice(1, 1)],
  [
    "run.id can now be null",
    ({ components }) => Object.assign(components.schemas.Run.properties.id, { type: ["string", "null"] }),
  ],
  [
    "body.trial is now required",
    ({ components }) => Object.assign(components.schemas.StartRequest, { required: ["trial"] }),
  ],
  [
    "body.label has a narrower maxLength",
    ({ components }) => components.schemas.TrialSetRequest.properties.label.maxLength--,
  ],
  [
    "has lost the value rerun",
    ({ components }) => components.schemas.StartRequest.properties.episode_kind.enum.splice(1, 1),
  ],
  ["is no longer for session", ({ paths }) => paths["/api/v1/trial-sets"].get.security.pop()],
])("would notice that something %s", (loss, change) => {
  const changed = current();
  change(changed);
  expect(findLosses(current(), changed)).toContainEqual(expect.stringContaining(loss));
});
