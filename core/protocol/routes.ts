import { ACCOUNT_ROUTES } from "./routes/accounts.ts";
import { DATASET_ROUTES } from "./routes/datasets.ts";
import { LOGIN_ROUTES } from "./routes/logins.ts";
import { PUBLIC_ROUTES } from "./routes/public.ts";
import { RUN_ROUTES } from "./routes/runs.ts";
import { STUDY_ROUTES } from "./routes/study.ts";
import { TRIAL_SET_ROUTES } from "./routes/trial-sets.ts";

export * from "./routes/route.ts";

/** The HTTP API. The Worker serves this table, the SDK calls it, and the OpenAPI document describes it. */
export const ROUTES = {
  ...PUBLIC_ROUTES,
  ...ACCOUNT_ROUTES,
  ...LOGIN_ROUTES,
  ...RUN_ROUTES,
  ...DATASET_ROUTES,
  ...TRIAL_SET_ROUTES,
  ...STUDY_ROUTES,
} as const;
