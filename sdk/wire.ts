import { z } from "zod";
import { type Action as CoreAction, describeAction as describeWith } from "../core/protocol/action.ts";
import { Dataset as CoreDataset, DatasetPage } from "../core/protocol/dataset.ts";
import { Diagnosis as CoreDiagnosis } from "../core/protocol/diagnosis.ts";
import { EvidenceExport as CoreExport, Review } from "../core/protocol/evidence.ts";
import { OpenObject } from "../core/protocol/fields.ts";
import type { JsonObject } from "../core/protocol/json.ts";
import { ROUTES } from "../core/protocol/routes.ts";
import {
  TAVERN_EXAMPLES,
  TAVERN_ID,
  TAVERN_PARAMETERS,
  type TavernParameters,
} from "../scenarios/missing-apprentice/wire.ts";
import { EDITIONS, TELECOM_PANELS } from "../scenarios/tau/wire.ts";

// The API as a client sees it: the core's schemas, with the fields that the scenarios add to them.

/** The scenario that clients play when the user names none. */
export const DEFAULT_SCENARIO = TAVERN_ID;
/** The scenario whose runs count in the validation study. */
export const STUDY_SCENARIO = TAVERN_ID;

/** An action in any scenario: `{ action, ...parameters }` or `{ action: "call_tool", name, arguments }`. */
export type Action = CoreAction & TavernParameters;

const ActionRequest = OpenObject.meta({
  id: "ActionRequest",
  description:
    "`{action, ...parameters}` or `{action: 'call_tool', name, arguments}`, with optional `reasoning` and `usage`. " +
    "`reasoning` is private. Visible text that was written beside a call goes in `content`. " +
    "Any object is recorded: one that is not a valid action gets a `validation` failure in its receipt.",
  examples: TAVERN_EXAMPLES,
});

export const Diagnosis = CoreDiagnosis.extend(TELECOM_PANELS).meta({ id: "Diagnosis" });
/** The lab's explanation of an ended run, including the fields that only some scenarios fill in. */
export type Diagnosis = z.infer<typeof Diagnosis>;

export const EvidenceExport = CoreExport.extend({
  review: Review.extend({
    diagnosis: z.union([Diagnosis, z.null()]).describe(String(Review.shape.diagnosis.description)),
  })
    .optional()
    .describe(String(CoreExport.shape.review.description)),
}).meta({ id: "EvidenceExport" });
/** A run's evidence, together with its review: the diagnosis and the notes, which are outside the seal. */
export type EvidenceExport = z.infer<typeof EvidenceExport>;

export const Dataset = CoreDataset.extend({ edition: z.enum(EDITIONS) }).meta({ id: "Dataset" });
/** A description of a data set of tasks, as the lab lists it. */
export type Dataset = z.infer<typeof Dataset>;

/**
 * The core's routes, with the scenarios' fields added to their schemas. The SDK checks replies against this table, and
 * the OpenAPI document describes it.
 */
export const API = {
  ...ROUTES,
  act: { ...ROUTES.act, body: ActionRequest },
  diagnosis: { ...ROUTES.diagnosis, reply: Diagnosis },
  addReading: { ...ROUTES.addReading, reply: Diagnosis },
  addBisection: { ...ROUTES.addBisection, reply: Diagnosis },
  label: { ...ROUTES.label, reply: Diagnosis },
  removeLabel: { ...ROUTES.removeLabel, reply: Diagnosis },
  export: { ...ROUTES.export, reply: EvidenceExport },
  addDataset: { ...ROUTES.addDataset, reply: z.object({ dataset: Dataset }) },
  listDatasets: { ...ROUTES.listDatasets, reply: DatasetPage.extend({ datasets: z.array(Dataset) }) },
} as const;

/** Describes an action of any scenario in a few words. */
export function describeAction(request: JsonObject): string {
  return describeWith(request, TAVERN_PARAMETERS);
}
