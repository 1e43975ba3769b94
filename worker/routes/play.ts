import { type Answer, answerFrom, type Command } from "../../core/episode/command.ts";
import { ApiError } from "../../core/protocol/api-error.ts";
import { serviceFailure } from "../../core/protocol/failure.ts";
import { IDEMPOTENCY_CONFLICT, type Retry } from "../../core/protocol/idempotency.ts";
import { ROUTES, type Route } from "../../core/protocol/routes.ts";
import { isRunId } from "../../store/ids.ts";
import type { Context } from "../env.ts";
import { readIntactTrace } from "../evidence.ts";
import { authorizeAndFindRun, episodeOf, type FoundRun } from "../find-run.ts";
import { authorize, presentedHash } from "../http/access.ts";
import { checkAction, parseBody, readText, rejectCredentials } from "../http/body.ts";
import { type Endpoint, json, pathId } from "../http/endpoint.ts";
import { preferredWaitMs, retryOf } from "../http/idempotency.ts";

export const playEndpoints: Endpoint[] = [
  commandEndpoint(ROUTES.act, (text) => {
    checkAction(text);
    return { kind: "action", requestJson: text };
  }),
  commandEndpoint(ROUTES.annotate, (text) => ({
    kind: "annotation",
    annotation: parseBody(text, ROUTES.annotate.body),
  })),
  commandEndpoint(ROUTES.abort, (text) => ({ kind: "abort", request: parseBody(text, ROUTES.abort.body) })),
];

/**
 * Serves a write to a run. A valid request goes straight to the Durable Object, which knows the run's key, so play
 * costs no D1 query. D1 is asked only to explain why the object did not take a request.
 */
function commandEndpoint(route: Route & { access: "key_or_token" }, parse: (text: string) => Command): Endpoint {
  async function answer(c: Context): Promise<Answer> {
    const id = pathId(c);
    // Without a well-formed key, `authorize` refuses the request and says why.
    const hash = presentedHash(c) ?? (await authorize(c, route.access)).hash;
    const { value: command, text } = await readRunRequest(c, route, parse);
    const retry = retryOf(c, hash, text);
    // Only a key may give a reason, or an agent with a token could have its own run left unscored.
    const access = command.kind === "abort" && command.request.reason ? "key" : route.access;
    const submit = async () =>
      isRunId(id) ? episodeOf(c.env, id).submit({ hash, access }, command, retry, preferredWaitMs(c, retry)) : null;
    const first = await submit();
    if (first) return first;

    const found = await authorizeAndFindRun(c, access);
    if (found.run.status !== "active") return answerAfterEnd(found, retry);
    // The start was cut off before it reached the object. Finding the run has now started it.
    return (await submit()) ?? answerAfterEnd(await authorizeAndFindRun(c, access), retry);
  }

  return {
    route,
    async handle(c) {
      const result = await answer(c);
      if (!result.ok) throw ApiError.from(result.failure);
      return json(c, result.json);
    },
  };
}

/** Reads the body of a request whose key has not been checked yet. */
export async function readRunRequest<Value>(
  c: Context,
  { access, maxBodyBytes }: Route & { access: "key" | "key_or_token" },
  parse: (text: string) => Value,
): Promise<{ value: Value; text: string }> {
  try {
    const text = await readText(c, maxBodyBytes);
    const value = parse(text);
    rejectCredentials(text);
    return { value, text };
  } catch (error) {
    // A wrong key or a missing run is reported in preference to a bad body.
    await authorizeAndFindRun(c, access);
    throw error;
  }
}

async function answerAfterEnd(found: FoundRun, retry: Retry | null): Promise<Answer> {
  const earlier = retry && (await found.retries()).find(({ key }) => key === retry.key);
  if (!earlier) {
    const { status, reason } = found.run.outcome;
    const message = `The run has ended (${status}: ${reason}). Start a new one, or read its evidence.`;
    return { ok: false, failure: serviceFailure("run_terminal", message, { status, reason }) };
  }
  if (earlier.bodyHash !== retry.bodyHash) return { ok: false, failure: IDEMPOTENCY_CONFLICT };
  return answerFrom(found.run, (await readIntactTrace(found)).slice(earlier.sequence - 1));
}
