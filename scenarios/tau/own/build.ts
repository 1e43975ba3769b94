import type { Build } from "../../../core/episode/build.ts";
import type { OutsideTools } from "../../../core/episode/capabilities.ts";
import type { StoredDataset } from "../../../core/episode/dataset.ts";
import { readToolCall } from "../../../core/episode/tool-call.ts";
import type { DomainIdentity } from "../../../core/protocol/tool-calls.ts";
import { serviceBaselines } from "../baselines/index.ts";
import { asRecords } from "../database.ts";
import { type LoadedDataset, loadDataset } from "../dataset.ts";
import type { Domain } from "../domain.ts";
import { dumps } from "../python/json.ts";
import { customerService, identityOf } from "../scenario.ts";
import { exactArguments, type State } from "../state.ts";
import type { DatasetContent } from "../wire.ts";
import { findOwnDatasetFault } from "./dataset-check.ts";
import { BLANK_DOMAIN, ownDomain } from "./domain.ts";

/** One build plays every team's own domain. The tools' schemas come with the data set, and their results from a runner. */
export const OWN_BUILD: Build<DatasetContent> = {
  identity: identityOf(BLANK_DOMAIN),
  open(given) {
    const stored = given as StoredDataset<DatasetContent>;
    const [domain, dataset] = [ownDomain(stored.content), loadDataset(stored)];
    return { ...customerService(domain, dataset), outsideTools: outsideTools(domain, dataset) };
  },
  datasets: { edition: BLANK_DOMAIN.edition.name, findFault: findOwnDatasetFault },
  baselines: {
    ...serviceBaselines(BLANK_DOMAIN),
    solver: (task, ...rest) =>
      serviceBaselines(ownDomain((task.dataset as StoredDataset<DatasetContent>).content)).solver(task, ...rest),
  },
};

function outsideTools({ tools, outside }: Domain, { tables }: LoadedDataset): OutsideTools<State> {
  return {
    domain: outside as DomainIdentity,
    inputFor({ changes }, play) {
      if (play.actor !== "agent" || play.request.action !== "call_tool") return null;
      const read = readToolCall(play.request);
      if (!read.ok || !tools.some(({ name }) => name === read.call.name)) return null;
      return { name: read.call.name, arguments: dumps(exactArguments(play)), changes: asRecords(tables, changes) };
    },
  };
}
