import { Hono } from "hono";
import { z } from "zod";
import type { Account } from "../../core/protocol/account.ts";
import { ApiError } from "../../core/protocol/api-error.ts";
import { API_KEY_PATTERN } from "../../core/protocol/credentials.ts";
import { randomHex, sha256Hex } from "../../core/protocol/digest.ts";
import { SweepName } from "../../core/protocol/status.ts";
import { createFirstAccount, findOperator } from "../../store/accounts.ts";
import { connect, type Database } from "../../store/database.ts";
import { createKey, findActiveKey } from "../../store/keys.ts";
import type { Env } from "../env.ts";
import { authorize } from "../http/access.ts";
import { parseBody, readText } from "../http/body.ts";
import { errorResponse, explainError } from "../http/errors.ts";
import { API_HEADERS } from "../http/headers.ts";
import { signIn } from "../http/session-cookie.ts";
import { sameSecret } from "../secrets.ts";
import { sweep } from "../upkeep/sweep.ts";

export interface LocalEnv extends Env {
  /** This secret is new at each start, and known only to those who can read the lab's data folder. */
  CONTROL_SECRET: string;
}

const KeyRequest = z.strictObject({ api_key: z.string().regex(API_KEY_PATTERN) });
const SweepRequest = z.strictObject({ name: SweepName });
const LinkRequest = z.strictObject({ path: z.string().regex(/^\/(?!\/)[\w/-]*$/) });

/** Sign-in links by token. A local lab is one isolate, so they last as long as it runs. */
const links = new Map<string, { path: string; used: boolean }>();
let lastActivityMs: number | undefined;

export function noteActivity(): void {
  lastActivityMs = Date.now();
}

export function isFromCommand(request: Request, env: LocalEnv): boolean {
  const secret = request.headers.get("X-Control-Secret");
  return secret !== null && sameSecret(secret, env.CONTROL_SECRET);
}

export const localRoutes = new Hono<{ Bindings: Env }>()
  .onError(async (error, c) => errorResponse(await explainError(c.env, error)))
  .use("/local/control/*", async (c, next) => {
    if (!isFromCommand(c.req.raw, c.env as LocalEnv)) {
      throw new ApiError("authentication_failed", "Only the tavernbench command can do this.");
    }
    await next();
  })
  .post("/local/control/key", async (c) => {
    noteActivity();
    const db = connect(c.env.DB);
    const { api_key } = parseBody(await readText(c), KeyRequest);
    await createKey(db, (await owner(db)).id, "Local lab", api_key, null);
    return c.json({ usable: (await findActiveKey(db, sha256Hex(api_key))) !== undefined });
  })
  .post("/local/control/link", async (c) => {
    const { path } = parseBody(await readText(c), LinkRequest);
    const token = randomHex(16);
    links.set(token, { path, used: false });
    return c.json({ url: new URL(`/local/sign-in/${token}`, c.req.url).href });
  })
  .post("/local/control/sweep", async (c) =>
    c.json(await sweep(c.env, parseBody(await readText(c), SweepRequest).name)),
  )
  .post("/local/control/idle", (c) => c.json({ idle_ms: Date.now() - (lastActivityMs ?? Date.now()) }))
  .get("/local/sign-in/:token", async (c) => {
    const link = links.get(c.req.param("token"));
    // A terminal or a chat may look at a link with HEAD before a person follows it.
    if (link && !link.used && c.req.method === "GET") {
      link.used = true;
      await signIn(c, await owner(connect(c.env.DB)));
    } else if (!link || !(await authorize(c, "session").catch(() => null))) {
      const text =
        "This sign-in link has been used, or the lab has restarted. For a new one, run `tavernbench open`.\n" +
        "If the lab was started with --data, set TAVERNBENCH_HOME to that folder first. If it is the demo, run that again.\n";
      return c.body(text, 401, { ...API_HEADERS, "Content-Type": "text/plain" });
    }
    return c.body(null, 302, { ...API_HEADERS, Location: link.path });
  });

async function owner(db: Database): Promise<Account> {
  const account = (await findOperator(db)) ?? (await createFirstAccount(db, "owner", null));
  return account ?? owner(db);
}
