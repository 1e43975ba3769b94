import type { Build } from "../../core/episode/build.ts";
import { derive, type StoredDataset } from "../../core/episode/dataset.ts";
import { ApiError, invalidField } from "../../core/protocol/api-error.ts";
import { BLANK_NAME, isBlank } from "../../core/protocol/fields.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { LOG_SCENARIO, LogContent } from "../../scenarios/logs/wire.ts";
import { REGISTRY } from "../../scenarios/registry.ts";
import { DatasetContent, Derivation } from "../../scenarios/tau/wire.ts";
import type { Database } from "../../store/database.ts";
import { joinParts, releaseParts, savePart } from "../../store/dataset-parts.ts";
import { deleteDataset, listDatasets, requireDataset, saveDataset } from "../../store/datasets.ts";
import { readDatasetText } from "../../store/load-scenario.ts";
import { parseBody, rejectCredentials } from "../http/body.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { requireRoom } from "../quotas.ts";

/** The text is searched, and not parsed a further time, because a data set is megabytes in size. */
const IS_LOG = /(?<!\\)"lists_tools"\s*:\s*(?:true|false)/;

export const datasetEndpoints: Endpoint[] = [
  endpoint(ROUTES.addDatasetPart, async ({ c, db, caller, read }) => {
    const { text } = (await read()).body;
    await requireRoom(db, c.env, caller.accountId);
    return { part: await savePart(db, caller.accountId, text) };
  }),

  endpoint(ROUTES.addDataset, async ({ c, db, caller, read }) => {
    const { parts } = (await read()).body;
    const text = await joinParts(db, caller.accountId, parts);
    await requireRoom(db, c.env, caller.accountId);
    // Each part was scanned on upload, but a credential may span two parts.
    rejectCredentials(text);
    const derivation = /(?<!\\)"derived_from"\s*:/.test(text) ? parseBody(text, Derivation) : null;
    const base = derivation && (await openBase(db, caller.accountId, derivation.derived_from));
    const content =
      derivation && base
        ? derive(base.content, derivation)
        : parseBody(text, IS_LOG.test(text) ? LogContent : DatasetContent);

    if (!base && isBlank(content.domain?.name)) throw invalidField("domain.name", `${BLANK_NAME}.`);
    const fault = supportFor(content).findFault(content);
    if (fault) throw new ApiError("invalid_request", `The data set is not valid: ${fault}.`);
    const dataset = await saveDataset(db, caller.accountId, content, base?.id ?? null);
    await releaseParts(db, caller.accountId, parts);
    return { dataset };
  }),

  endpoint(ROUTES.listDatasets, async ({ db, caller, query }) => {
    const { rows, nextCursor } = await listDatasets(db, caller.accountId, query);
    return { datasets: rows, next_cursor: nextCursor };
  }),

  endpoint(ROUTES.deleteDataset, async ({ db, caller, id }) => {
    await deleteDataset(db, caller, (await requireDataset(db, caller.accountId, id)).id);
    return { deleted: true as const };
  }),
];

/** Opens the data set that another is derived from, which is a built-in sample or one of the account's. */
async function openBase(db: Database, accountId: string, name: string): Promise<StoredDataset<DatasetContent>> {
  const sample = REGISTRY.keptSample(name);
  if (sample) return sample as StoredDataset<DatasetContent>;
  const { id, scenario_id } = await requireDataset(db, accountId, name);
  if (scenario_id === LOG_SCENARIO) throw invalidField("derived_from", "Nothing can be derived from a log.");
  return { id, content: JSON.parse(await readDatasetText(db, id)) };
}

function supportFor({ scenario_id, edition }: DatasetContent | LogContent): NonNullable<Build["datasets"]> {
  const support = REGISTRY.latestFor({ scenario_id, edition })?.datasets;
  if (support) return support;
  const known = new Set(REGISTRY.builds.filter(({ datasets }) => datasets).map(({ identity }) => identity.id));
  throw known.has(scenario_id)
    ? invalidField("edition", `${edition} has no ${scenario_id}.`)
    : invalidField("scenario_id", `A data set is for one of ${[...known].join(", ")}.`);
}
