import { sha256Hex } from "../../core/protocol/digest.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { offeredModels, tokenLimits } from "../../models/offer.ts";
import { readBudget } from "../../store/budget.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";

export const modelsEndpoint: Endpoint = endpoint(ROUTES.listModels, async ({ c: { env }, db, caller }) => {
  const { perMonth, perRun } = tokenLimits(env);
  return {
    models: offeredModels(env).map((id) => ({ id })),
    judge: env.JUDGE_MODEL ? { id: env.JUDGE_MODEL } : null,
    server_sha256: env.USER_BASE_URL ? sha256Hex(env.USER_BASE_URL) : null,
    budget: { tokens_left: (await readBudget(db, caller.accountId, perMonth)).left, tokens_per_run: perRun },
  };
});
