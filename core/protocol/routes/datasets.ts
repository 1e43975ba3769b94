import { z } from "zod";
import { Dataset, DatasetPage, DatasetRequest, PartRequest } from "../dataset.ts";
import { Deleted, PageQuery, Sha256 } from "../fields.ts";
import { ModelOffer } from "../user.ts";
import type { Route } from "./route.ts";

const DATASETS = "/api/v1/datasets";

export const DATASET_ROUTES = {
  listModels: {
    method: "GET",
    path: "/api/v1/models",
    summary: "List the models that can play the user, and the account's budget",
    access: "key_or_session",
    reply: ModelOffer,
  },
  addDatasetPart: {
    method: "POST",
    path: `${DATASETS}/parts`,
    summary: "Upload a part of a data set's text",
    access: "key",
    body: PartRequest,
    reply: z.object({ part: Sha256 }),
  },
  addDataset: {
    method: "POST",
    path: DATASETS,
    summary: "Make a data set of uploaded parts. The same content gives the same one.",
    access: "key",
    body: DatasetRequest,
    reply: z.object({ dataset: Dataset }),
  },
  listDatasets: {
    method: "GET",
    path: DATASETS,
    summary: "List the account's data sets, newest first",
    access: "key_or_session",
    query: PageQuery,
    reply: DatasetPage,
  },
  deleteDataset: {
    method: "DELETE",
    path: `${DATASETS}/{id}`,
    summary: "Delete a data set that no run or trial set uses",
    access: "key_or_session",
    reply: Deleted,
  },
} as const satisfies Record<string, Route>;
