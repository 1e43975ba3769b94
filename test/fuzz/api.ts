import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { playMoves, sandbox } from "../support/command.ts";
import { movesOf } from "../support/play.ts";

// Runs schemathesis, which must be on PATH, against a lab of its own: once with a key, and once with a session.
const CHECKS =
  "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,negative_data_rejection";
/** The usual ones, and 413, which the protocol checks before a body's shape. */
const REFUSALS =
  '[checks.negative_data_rejection]\nexpected-statuses = ["400", "401", "403", "404", "409", "413", "429"]';
/** These would end the credentials that the rest is tried with. */
const LEFT_OUT = ["signOut", "signOutEverywhere", "changePassword"];

const box = sandbox();
try {
  const { client, host, api_key, sign_in_url } = await box.serve();
  const Cookie = (await fetch(sign_in_url, { redirect: "manual" })).headers.get("Set-Cookie").split(";")[0];
  const { csrf_token, account } = await (await fetch(`${host}/api/v1/session`, { headers: { Cookie } })).json();
  const session = { Cookie, "X-CSRF-Token": csrf_token };
  const { study } = await (
    await fetch(`${host}/api/v1/study/participants`, { method: "POST", headers: session, body: '{"code": "P1"}' })
  ).json();

  const [cookie, csrf] = [Cookie.split("=")[1], `headers = { "X-CSRF-Token" = "${csrf_token}" }`];
  for (const credentials of [
    `[auth.openapi.key]\nbearer = "${api_key}"`,
    `${csrf}\n[auth.openapi.session]\napi_key = "${cookie}"`,
  ]) {
    const set = await client.createTrialSet({ label: "fuzz", scenario_id: "missing_apprentice", trials: 2 });
    const ended = await playMoves(client, movesOf("remembering"), { trial_set_id: set.id, task_id: "0", trial: 0 });
    const active = () => playMoves(client, [{ action: "observe" }], { max_actions: 1000 });
    // Real ids, or nearly every request would stop at a 404.
    const ids = {
      "act|annotate|createToken|getRun": await active(),
      abort: await active(),
      "evidence|export|diagnosis|replay|diff|addNote|deleteNote|addOpinion|addReading|addBisection|label|removeLabel":
        ended,
      "getTrialSet|compare|getVariation": set.id,
      changeParticipant: study.participants[0].id,
      createResetLink: account.id,
    };
    const operations = Object.entries(ids).map(
      ([names, id]) =>
        `[[operations]]\ninclude-operation-id-regex = "^(${names})$"\nparameters = { id = "${id}", other_id = "${id}" }\n`,
    );
    writeFileSync(join(box.folder, "schemathesis.toml"), [credentials, REFUSALS, ...operations].join("\n"));
    const args = [
      [
        "run",
        `${host}/api/v1/openapi.json`,
        "--checks",
        CHECKS,
        "--seed",
        "1",
        "--phases",
        "examples,coverage,fuzzing",
        "--continue-on-failure",
      ],
      LEFT_OUT.flatMap((name) => ["--exclude-operation-id", name]),
      process.argv.slice(2),
    ];
    const { status, error } = spawnSync("schemathesis", args.flat(), { cwd: box.folder, stdio: "inherit" });
    if (error) throw new Error("Install it first: pip install schemathesis");
    process.exitCode ||= status;
  }
} finally {
  await box.dispose();
}
