import { openStoredDatabase, playMoves, sandbox } from "../support/command.ts";
import { COMMON_TERMS, copiesOf, RARE } from "../support/many-runs.ts";
import { compare, timed } from "./measure.ts";

const ROUNDS = 40;
const TEXT_BYTES = 10_000;

/** Lists and a report in two labs, of 100,000 and 10,000 stored runs. */
export async function benchLists() {
  const boxes = [sandbox(), sandbox()];
  try {
    const sides = { "100,000 runs": await labWith(boxes[0], 100_000), "10,000 runs": await labWith(boxes[1], 10_000) };
    const measures = {
      "The newest 50 runs": ({ client }) => client.listRuns(),
      "50 runs from the middle": ({ client, middle }) => client.listRuns({ started_before: middle }),
      "50 runs of one configuration": ({ client }) => client.listRuns({ config_label: "config 7" }),
      "50 runs with one finding": ({ client }) => client.listRuns({ finding: "common" }),
      "Each of 11 filters that only the oldest run matches": async ({ client, dataset }) => {
        await client.listRuns({ dataset });
        for (const filter of RARE.filters) await client.listRuns(Object.fromEntries(new URLSearchParams(filter)));
      },
      "Words that no run of a set of 200 has": ({ client, setId }) =>
        client.listRuns({ trial_set_id: setId, text: "absent" }),
      "The values of all filters": ({ client }) => client.listRunFilters(),
      "The report of a set of 200": ({ client, setId }) => client.getTrialSet(setId),
    };
    for (const [title, request] of Object.entries(measures)) {
      await compare(`${title} (target 1.5×)`, sides, (lab) => timed(() => request(lab)), ROUNDS);
    }
  } finally {
    for (const box of boxes) await box.dispose();
  }
}

async function labWith(box, count) {
  const { client, child, exited } = await box.serve();
  const { run } = await client.abort(await playMoves(client, RARE.moves, RARE.start));
  const set = await client.createTrialSet({ label: "bench", scenario_id: "missing_apprentice", trials: 200 });
  child.kill();
  await exited;

  const database = openStoredDatabase(box.home);
  const spread = count / 200;
  const inSet = {
    trial_set_id: `iif(n % ${spread} = 0, '${set.id}', NULL)`,
    trial: `n / ${spread} - 1`,
  };
  database.exec(copiesOf(run.id, count, { ...RARE.others, ...inSet }));
  database.exec(COMMON_TERMS);
  database.exec(
    `INSERT INTO run_texts SELECT id, 0, hex(randomblob(${TEXT_BYTES / 2})) FROM runs WHERE trial_set_id IS NOT NULL`,
  );
  database.close();
  return {
    ...(await box.serve()),
    setId: set.id,
    dataset: run.deterministic_inputs.dataset,
    middle: new Date(Date.parse(run.started_at) + 500 * count).toISOString(),
  };
}
