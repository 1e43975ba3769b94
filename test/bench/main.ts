import { cpus } from "node:os";
import { sandbox } from "../support/command.ts";
import { benchActions, benchWaking } from "./actions.ts";
import { benchDiagnosis } from "./diagnosis.ts";
import { benchEpisodes } from "./episodes.ts";
import { benchImport } from "./import.ts";
import { benchLists } from "./lists.ts";
import { benchOwnDomain } from "./own-domain.ts";
import { benchService } from "./service.ts";
import { benchReport, benchSite } from "./site.ts";

const BENCHMARKS = {
  service: benchService,
  actions: benchActions,
  waking: benchWaking,
  lists: benchLists,
  episodes: benchEpisodes,
  diagnosis: benchDiagnosis,
  import: benchImport,
  domain: benchOwnDomain,
  site: benchSite,
  report: benchReport,
};
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
if (names.some((name) => !BENCHMARKS[name]))
  throw new Error(`The benchmarks are ${Object.keys(BENCHMARKS).join(", ")}.`);

console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}, local workerd.`);
for (const name of names) {
  const box = sandbox();
  try {
    await BENCHMARKS[name](await box.serve(), box);
  } finally {
    await box.dispose();
  }
}
