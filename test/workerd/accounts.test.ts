import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import worker from "../../worker/index.ts";
import { caller, count, dumpDatabase, ORIGIN, ok, passMinutes } from "./lab.ts";

const anyone = caller();
const LOGIN = { username: "operator", password: "a long enough password" };
const setUp = (fields = {}) => anyone.post("/api/v1/setup", { ...LOGIN, setup_secret: env.SETUP_SECRET, ...fields });
const signIn = (fields = {}, headers = {}) => anyone.send("POST", "/api/v1/session", { ...LOGIN, ...fields }, headers);
const cookieOf = ({ headers }) => headers.get("Set-Cookie").split(";")[0];

describe("the first account", () => {
  it("is made once, with the deploy secret, however many race for it", async () => {
    expect(ok(await anyone.get("/api/v1/setup"))).toEqual({ needs_first_account: true, signed_in: false });
    expect(await setUp({ setup_secret: "a guess" })).toMatchObject({ status: 401 });
    const replies = await Promise.all(["a", "b", "c"].map((username) => setUp({ username })));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 403, 403]);
    expect(await count("accounts")).toBe(1);
    expect(ok(await anyone.get("/api/v1/setup"))).toEqual({ needs_first_account: false, signed_in: false });
  });

  it.each([undefined, "", "short"])("cannot be made when the secret is %j", async (SETUP_SECRET) => {
    const body = JSON.stringify({ ...LOGIN, setup_secret: SETUP_SECRET ?? "" });
    const response = await worker.fetch(new Request(`${ORIGIN}/api/v1/setup`, { method: "POST", body }), {
      ...env,
      SETUP_SECRET,
    });
    expect(response.status).toBe(403);
    expect(await count("accounts")).toBe(0);
  });

  it("needs a password of 12 characters, which may look like a credential", async () => {
    expect(await setUp({ password: "elevenchars" })).toMatchObject({
      status: 400,
      body: { error: { details: { field: "password" } } },
    });
    expect((await setUp({ password: `tb_${"1".repeat(32)}` })).status).toBe(200);
  });
});

describe("a session", () => {
  it("is an HttpOnly cookie, and only hashes are stored", async () => {
    await setUp();
    const reply = await signIn({ username: " Operator " });
    expect(reply.headers.get("Set-Cookie")).toMatch(/^__Host-.*HttpOnly; Secure; SameSite=Lax/);
    expect(ok(await caller({ Cookie: cookieOf(reply) }).get("/api/v1/session"))).toEqual(reply.body);

    const stored = await dumpDatabase();
    expect(stored).toContain("scrypt$16384$8$5$");
    for (const secret of [LOGIN.password, cookieOf(reply).split("=")[1], reply.body.csrf_token])
      expect(stored).not.toContain(secret);
  });

  it("ends at sign-out, and after 14 days", async () => {
    const [first, second] = [await setUp(), await signIn()].map((reply) =>
      caller({ Cookie: cookieOf(reply), "X-CSRF-Token": reply.body.csrf_token }),
    );
    ok(await first.delete("/api/v1/session"));
    const statuses = async () => [
      (await first.get("/api/v1/session")).status,
      (await second.get("/api/v1/session")).status,
    ];
    expect(await statuses()).toEqual([401, 200]);
    passMinutes(14 * 24 * 60);
    expect(await statuses()).toEqual([401, 401]);
  });

  it("is refused alike for a wrong password and an unknown name", async () => {
    await setUp();
    const [wrong, unknown] = [await signIn({ password: "wrong" }), await signIn({ username: "nobody" })];
    expect(wrong.status).toBe(401);
    expect(wrong.text).toEqual(unknown.text);
  });

  it("cannot be started by another site", async () => {
    await setUp();
    expect((await signIn({}, { Origin: "https://elsewhere.test" })).status).toBe(403);
    expect((await signIn({}, { Origin: ORIGIN })).status).toBe(200);
  });
});

describe("signing in is throttled", () => {
  it("after 10 failures for a name, also when they come at once from many addresses", async () => {
    await setUp();
    const guess = (_, index) => signIn({ password: "wrong" }, { "CF-Connecting-IP": `192.0.2.${index}` });
    const replies = await Promise.all(Array.from({ length: 14 }, guess));
    expect(replies.filter(({ status }) => status === 401)).toHaveLength(10);

    const locked = await signIn();
    expect(locked).toMatchObject({ status: 429, code: "rate_limited" });
    expect(Number(locked.headers.get("Retry-After"))).toBeGreaterThan(600);
    passMinutes(15);
    expect((await signIn()).status).toBe(200);
  });

  it("after 30 failures from an address, guesses at the deploy secret included", async () => {
    for (let guess = 0; guess < 30; guess++) expect((await setUp({ setup_secret: `guess ${guess}` })).status).toBe(401);
    expect((await setUp()).status).toBe(429);
    expect((await signIn()).status).toBe(429);
  });

  it("but not by successes", async () => {
    await setUp();
    for (let time = 0; time < 11; time++) expect((await signIn()).status).toBe(200);
  });
});
