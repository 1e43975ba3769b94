import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { uploadDomain } from "../../clients/cli/domain-flags.ts";
import { openDomain } from "../../clients/domains/open.ts";
import { whileServing } from "../../clients/domains/serve.ts";
import { calls } from "../support/service.ts";
import { compare, timed } from "./measure.ts";

const [TOOLS, RECORDS, TASKS] = [50, 30_000, 500];
const [ROUNDS, CALLS] = [15, 40];

/** A large domain of a team's own: how long its first run takes, and a call to its tools beside one to retail's. */
export async function benchOwnDomain({ client, env }, box) {
  const folder = join(box.folder, "large");
  const megabytes = writeDomain(folder);
  console.log(`\nA domain of ${TOOLS} tools, ${megabytes.toFixed(1)} MB of records and ${TASKS} tasks`);
  for (const when of ["with its upload", "once the lab has it"]) {
    const args = ["run", "--domain", folder, "--agent", "oracle", "--task-ids", "0", "--trials", "1"];
    const ms = await timed(async () => {
      const { code, stderr } = await box.run(args, { env });
      if (code !== 0) throw new Error(stderr);
    });
    console.log(`  A whole command of one run, ${when}: ${(ms / 1000).toFixed(1)} s`);
  }

  process.env.TAVERNBENCH_HOME = box.home;
  await using domain = await openDomain(folder, { timeoutMs: 30_000, maxProcesses: 1, warn: console.error });
  const own = { scenario_id: "custom", dataset: await uploadDomain(client, domain) };
  const sides = {
    "A team's own write": [own, (step) => calls("set_0", { item_id: "item_7", count: step })],
    "A built-in write": [
      { scenario_id: "retail" },
      (step) =>
        calls("modify_user_address", {
          user_id: "mia_li_3818",
          address1: `${step} Elm St`,
          address2: "",
          city: "A",
          state: "OH",
          country: "USA",
          zip: "1",
        }),
    ],
  };
  async function msForOneCall([conditions, callAt]) {
    const { id } = (await client.startRun({ ...conditions, max_actions: 1000, user: { kind: "recorded" } })).run;
    const play = () =>
      timed(async () => {
        for (let step = 0; step < CALLS; step++)
          if (!(await client.act(id, callAt(step))).response.ok) throw new Error("The call was refused.");
      });
    const ms = await (conditions === own ? whileServing(client, id, domain.hosts, play) : play());
    await client.abort(id);
    return ms / CALLS;
  }
  await compare("One call, one at a time (target 4×)", sides, msForOneCall, ROUNDS);
}

function writeDomain(folder) {
  const range = (length) => [...Array(length).keys()];
  const fields = Object.fromEntries(
    range(10).map((field) => [`field_${field}`, `some text of a record ${field}`.slice(0, 19)]),
  );
  const db = JSON.stringify({
    items: Object.fromEntries(range(RECORDS).map((id) => [`item_${id}`, { count: 0, ...fields }])),
  });
  const tool = (number) => `
@tool(write=True)
def set_${number}(db: dict, item_id: str, count: int) -> dict:
    """Set an item's count."""
    db["items"][item_id]["count"] = count
    return db["items"][item_id]
`;
  const tasks = range(TASKS).map((id) => ({
    instruction: `Have item_${id} counted.`,
    actions: range(3).map((step) => ({
      name: `set_${(id + step) % TOOLS}`,
      kwargs: { item_id: `item_${id + step}`, count: 1 },
    })),
    script: { facts: {}, requests: [{ say: `Please count item_${id}.`, changes: 3 }] },
  }));
  const files = {
    "policy.md": "Count what the customer asks for.",
    "db.json": db,
    "tasks.json": JSON.stringify(tasks),
    "tools.py": `from tavernbench import tool\n${range(TOOLS).map(tool).join("")}`,
  };
  mkdirSync(folder);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return db.length / 1e6;
}
