import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { READ_WROTE_PREFIX, ToolHosts } from "../../clients/domains/hosts/pool.ts";
import { TrackedDatabase } from "../../clients/domains/hosts/tracked-database.ts";
import { LIMITS } from "../../core/protocol/limits.ts";

const scratch = mkdtempSync(join(tmpdir(), "tavernbench tools-"));
const started = [];
afterAll(async () => {
  await Promise.all(started.map((hosts) => hosts.stop()));
  rmSync(scratch, { recursive: true });
  vi.unstubAllEnvs();
});

const KEY = `tb_${"0a".repeat(16)}`;
const SECRET = "a-secret-of-no-known-format";
vi.stubEnv("TAVERNBENCH_API_KEY", KEY);
vi.stubEnv("BANK_TOKEN", SECRET);

const TABLES = {
  cards: [
    ["c2", '{"status": "active", "limit": 100.0}'],
    ["c1", '{"status":"active","limit":5}'],
  ],
};

async function start(files, options = {}) {
  const folder = mkdtempSync(join(scratch, "domain-"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const { python = "python3", ...rest } = options;
  const source =
    "tools.py" in files
      ? { kind: "python", file: join(folder, "tools.py"), python, tables: TABLES }
      : { kind: "typescript", file: join(folder, "tools.ts"), tables: TABLES };
  const hosts = await ToolHosts.start(source, { timeoutMs: 20_000, maxProcesses: 1, ...rest });
  started.push(hosts);
  const call = (name, args = {}, changes = []) =>
    hosts.call({ name, arguments: typeof args === "string" ? args : JSON.stringify(args), changes });
  return { hosts, call, folder };
}

const PYTHON = {
  "secrets.py": "FROZEN = 'frozen'",
  "tables.py": `from tavernbench import tool
@tool
def cards(db): return db["cards"]`,
  "tools.py": `import asyncio, ctypes, dataclasses, datetime, decimal, os, sys, time
from typing import Literal
from secrets import FROZEN
from tables import cards
from tavernbench import ToolError, tool

@tool(write=True)
async def freeze(db, card_id: str, days: int = 7, reason: Literal["lost", "stolen"] = "lost"):
    """Freeze a card.

    Args:
        card_id: The card's id.
    """
    print("freezing", card_id)
    await asyncio.sleep(0)
    db["cards"]["c1"]["limit"] = 0 if card_id not in db["cards"] else 5
    if card_id not in db["cards"]:
        raise ToolError("card not found")
    db["cards"][card_id]["status"] = FROZEN
    return [days, reason]

@tool(write=True)
def write(db, code: str): return run(db, code)

@tool()
def read(db, code: str): return run(db, code)

def run(db, code):
    scope = {**globals(), "db": db}
    exec(code, scope)
    return scope.get("result")
`,
};

const TYPESCRIPT = {
  "states.mjs": 'export const FROZEN = "frozen";',
  "cards.ts": `import { tool } from "tavernbench";
export const cards = tool({ description: "", run: (db) => db.cards });`,
  "tools.ts": `import { ToolError, tool } from "tavernbench";
import { z } from "zod";
import { FROZEN } from "./states.mjs";
export * from "./cards";

export const freeze = tool({
  description: "Freeze a card.",
  write: true,
  parameters: {
    card_id: z.string().regex(/^C/i).describe("The card's id."),
    days: z.int().default(7),
    reason: z.enum(["lost", "stolen"]).default("lost"),
  },
  async run(db, { card_id, days, reason }) {
    console.log("freezing", card_id);
    db.cards.c1.limit = card_id in db.cards ? 5 : 0;
    if (!(card_id in db.cards)) throw new ToolError("card not found");
    db.cards[card_id].status = FROZEN;
    return [days, reason];
  },
});

const parameters = z.object({ code: z.string() });
const run = (db: object, { code }: { code: string }) => new Function("db", \`let result; \${code}; return result\`)(db);
export const write = tool({ description: "", write: true, parameters, run });
export const read = tool({ description: "", parameters, run });
`,
};

describe.each([
  { language: "Python", files: PYTHON, limit: "100.0" },
  { language: "TypeScript", files: TYPESCRIPT, limit: "100" },
])("tools in $language", ({ language, files, limit }) => {
  const inLanguage = (python, typescript) => ({ code: language === "Python" ? python : (typescript ?? python) });
  const printed = [];
  let hosts, call, folder;
  beforeAll(async () => {
    ({ hosts, call, folder } = await start(files, { echo: (line) => printed.push(line) }));
  });

  it("describes them, a neighbour's included", () => {
    expect(hosts.tools.map(({ name }) => name).sort()).toEqual(["cards", "freeze", "read", "write"]);
    expect(hosts.tools.find(({ name }) => name === "freeze")).toMatchObject({
      description: "Freeze a card.",
      write: true,
      parameters: {
        properties: {
          card_id: { type: "string", description: "The card's id." },
          days: { type: "integer", default: 7 },
        },
        required: ["card_id"],
        additionalProperties: false,
      },
    });
  });

  it("reports what a call changed, and keeps nothing of it", async () => {
    expect(await call("freeze", '{"card_id": "c2", "days": 10.0, "reason": null}')).toEqual({
      output: '[10,"lost"]',
      changes: [["cards", "c2", `{"status":"frozen","limit":${limit}}`]],
    });
    const laid = [
      ["cards", "c2", null],
      ["cards", "c3", "{}"],
    ];
    expect(await call("cards", {}, laid)).toEqual({
      output: '{"c1":{"status":"active","limit":5},"c3":{}}',
      changes: [],
    });
    expect((await call("cards")).output).toBe(
      `{"c2":{"status":"active","limit":${limit}},"c1":{"status":"active","limit":5}}`,
    );
    await vi.waitFor(() => expect(printed).toContain("freezing c2"), { timeout: 15_000 });
    expect(readdirSync(folder).sort()).toEqual(Object.keys(files).sort());
  });

  it.each([
    { args: { card_id: "c9" }, says: "Error: card not found" },
    { args: {}, says: 'has no "card_id". freeze takes card_id, days (optional), reason (optional).' },
    { args: { card_id: "c1", colour: 1 }, says: 'unknown field "colour"' },
    { args: { card_id: null }, says: '"card_id" should be text, and is null' },
    { args: { card_id: "c1", days: 1.5 }, says: '"days" should be a whole number' },
    { args: { card_id: "c1", reason: "bored" }, says: 'should be "lost" or "stolen"' },
    { args: "[]", says: "should be an object" },
  ])("tells the agent: $says", async ({ args, says }) => {
    expect(await call("freeze", args)).toEqual({ output: expect.stringContaining(says), error: true, changes: [] });
  });

  it.each([
    {
      when: "throws",
      python: "raise KeyError(os.environ['BANK_TOKEN'])",
      typescript: "throw new Error(process.env.BANK_TOKEN)",
      says: /^The tool "write" \w+ \w*Error: .?\[credential removed\].*tools\.(py", line|ts:)/s,
    },
    {
      when: "throws at length",
      python: "raise KeyError('x' * 9000)",
      typescript: "throw new Error('x'.repeat(9000))",
      says: /\[…\]/,
    },
    { when: "exits", python: "sys.exit(3)", typescript: "process.exit(3)", says: /SystemExit: 3|exited with code 3/ },
    {
      when: "is killed",
      python: "os.kill(os.getpid(), 9)",
      typescript: "process.kill(process.pid, 9)",
      says: /killed by SIGKILL/,
    },
    {
      when: "returns a set",
      python: "result = {1}",
      typescript: "result = new Set()",
      says: /returned a value that is not JSON/,
    },
    {
      when: "stores NaN",
      python: "db['cards']['c1']['limit'] = float('nan')",
      typescript: "db.cards.c1.limit = NaN",
      says: /c1.* not JSON/,
    },
    { when: "stores a number as a record", python: "db['cards']['c1'] = 1", says: /A record is an object/ },
    { when: "stores a list as a table", python: "db['cards'] = []", says: /left the table .cards./ },
    { when: "names a table badly", python: "db['a/b'] = {'x': {}}", says: /has no "\/"/ },
    {
      when: "returns too much",
      python: "result = 'x' * 600_000",
      typescript: "result = 'x'.repeat(600_000)",
      says: /512 KiB/,
    },
  ])("gives a crash when one $when, and harms no other call", async ({ python, typescript, says }) => {
    const [{ crash }, next] = await Promise.all([call("write", inLanguage(python, typescript)), call("cards")]);
    expect(crash).toMatch(says);
    expect(crash).not.toMatch(/_host|tool-host|jiti/);
    expect(crash.length).toBeLessThanOrEqual(LIMITS.noteChars);
    expect(JSON.parse(next.output).c1).toEqual({ status: "active", limit: 5 });
  });

  it("names the record that a read changed", async () => {
    const { crash } = await call("read", inLanguage("db['cards']['c1']['limit'] = 6"));
    expect(crash).toContain(`${READ_WROTE_PREFIX} the tool "read" changed db["cards"]["c1"]`);
  });

  it("masks keys and repairs Unicode, leaving a record valid JSON", async () => {
    const record = `{'key': '${KEY}', 'Authorization': 'Basic dXNlcjpwYXNzd29yZA==', 'odd': '\\ud800', 'n': 1}`;
    const { output, changes } = await call(
      "write",
      inLanguage(`db['cards']['c1'] = ${record}; result = '${KEY} \\ud800'`),
    );
    const mask = "[credential removed]";
    expect(output).toBe(`${mask} \ufffd`);
    expect(JSON.parse(changes[0][2])).toEqual({ key: mask, Authorization: mask, odd: "\ufffd", n: 1 });
  });

  it("runs them in their folder, without the lab's key", async () => {
    const code = inLanguage(
      "result = [os.path.basename(os.getcwd()), os.environ.get('TAVERNBENCH_API_KEY')]",
      "result = [process.cwd().split('/').pop(), process.env.TAVERNBENCH_API_KEY]",
    );
    expect(JSON.parse((await call("read", code)).output)).toEqual([folder.split("/").pop(), null]);
  });

  it("hashes the code that they import, however it was saved", async () => {
    const resaved = Object.entries(files).map(([name, text]) => [name, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
    const [neighbour] = Object.keys(files);
    const [same, edited] = await Promise.all([
      start({ ...Object.fromEntries(resaved), "agent.py": "", "agent.ts": "" }),
      start({ ...files, [neighbour]: files[neighbour].replace("frozen", "blocked") }),
    ]);
    expect(same.hosts.codeSha256).toBe(hosts.codeSha256);
    expect(edited.hosts.codeSha256).not.toBe(hosts.codeSha256);
  });
});

describe("the pool", () => {
  const pidAfter = (seconds) => ({ code: `time.sleep(${seconds}); result = os.getpid()` });
  const processesFor = async (call, count, seconds) => {
    const results = await Promise.all(Array.from({ length: count }, () => call("read", pidAfter(seconds))));
    return new Set(results.map(({ output }) => Number(output))).size;
  };

  it("grows only for slow calls", async () => {
    const { call } = await start(PYTHON, { maxProcesses: 2 });
    expect(await processesFor(call, 300, 0)).toBe(1);
    const holding = call("read", { code: "while not os.path.exists('go'): time.sleep(0.01)" });
    await call("read", { code: "open('go', 'w').close()" });
    await holding;
    expect(await processesFor(call, 6, 0.06)).toBe(2);
  });

  it("says where a call hung, and does not count the next one's wait", async () => {
    const { call } = await start(PYTHON, { timeoutMs: 400 });
    const [hung, next] = await Promise.all([call("read", pidAfter(60)), call("cards")]);
    expect(hung.crash).toMatch(/^The tool "read" did not return within 0.4 s.*tools\.py", line \d+ in run/s);
    expect(next).toHaveProperty("output");
  });

  it("runs no code that was edited after it started, and nothing once stopped", async () => {
    const { call, folder, hosts } = await start(PYTHON);
    writeFileSync(join(folder, "secrets.py"), "FROZEN = 'blocked'");
    expect((await call("read", { code: "ctypes.string_at(0)" })).crash).toMatch(/SIGSEGV.*tools\.py/s);
    expect((await call("cards")).crash).toContain("edited meanwhile");
    const waiting = call("cards");
    await hosts.stop();
    expect((await waiting).crash).toContain("stopped");
  });

  const py = (code) => ({ "tools.py": `from tavernbench import tool\n${code}` });
  const ts = (code) => ({ "tools.ts": `import { tool, z } from "tavernbench";\n${code}` });
  it.concurrent.each([
    { files: py(""), options: { python: "no-such-python" }, says: /could not be started.*--python/ },
    { files: py("import no_such_module"), says: /tools\.py", line 2.*No module named 'no_such_module'/s },
    { files: py("while True: pass"), options: { loadTimeoutMs: 500 }, says: /still loading after 0.5 s/ },
    { files: py(""), says: /no tool\. Put @tool/ },
    {
      files: py("@tool\ndef a(db): pass\n@tool\ndef a(db): pass"),
      says: /Two tools are named "a", at tools.py:2 and tools.py:4/,
    },
    { files: py("@tool\ndef café(db): pass"), says: /Rename the tool "café"/ },
    { files: py(`for n in range(201): exec(f"@tool\\ndef t{n}(db): pass")`), says: /has 201 tools/ },
    {
      files: ts("export const a = tool({ description: '', parameters: { day: z.date() }, run() {} });"),
      says: /"a" has no schema/,
    },
    { files: ts("null.x;"), says: /TypeError.*tools\.ts:2/s },
  ])("refuses to start: $says", async ({ files, options, says }) => {
    await expect(start(files, options)).rejects.toMatchObject({
      name: "FileError",
      message: expect.stringMatching(says),
    });
  });
});

it("reports any use of a TypeScript tool's db as plain objects would show it", () => {
  const original = {
    a: { x: { n: 1, tags: [] }, 7: { n: 2, tags: [] }, y: { n: 3, tags: ["t"] } },
    b: { z: { n: 4, tags: [] } },
  };
  const fresh = (n) => ({ n, tags: [] });
  const uses = [
    (table, id, n) => table[id]?.tags.push(n),
    (table, id, n) => Object.assign(table, { [id]: fresh(n) }),
    (table, id, n) =>
      Object.defineProperty(table, id, { value: fresh(n), enumerable: true, writable: true, configurable: true }),
    (table, id) => delete table[id],
    (table, id) => [id in table, Object.hasOwn(table, id), Object.keys(table), structuredClone(table[id])],
    (table, _, n) => Object.values(table).at(-1)?.tags.push(n),
    (table, _, n) => Object.entries(table)[0]?.[1].tags.push(n),
    (table, id, n) => ({ ...table })[id]?.tags.push(n),
    (table, id, n) => Object.create(table)[id]?.tags.push(n),
    (table, id, n) => Object.defineProperties({}, Object.getOwnPropertyDescriptors(table))[id]?.tags.push(n),
    (table, _, n, db) => Object.assign(db, { [n % 2 ? "b" : "c"]: n < 2 ? table : { ...table } }),
    (_table, _id, _n, db) => delete db.b,
  ];
  const layOver = (changes) => {
    const db = structuredClone(original);
    for (const [name, id, text] of changes) {
      db[name] ??= {};
      if (text === null) delete db[name][id];
      else db[name][id] = JSON.parse(text);
    }
    return db;
  };
  const recordsOf = (db) =>
    Object.fromEntries(
      Object.entries(db).flatMap(([name, table]) => Object.keys(table).map((id) => [`${name}/${id}`, table[id]])),
    );

  const tables = Object.entries(original).map(([name, table]) => [
    name,
    Object.entries(table).map(([id, record]) => [id, JSON.stringify(record)]),
  ]);
  const tracked = new TrackedDatabase(Object.fromEntries(tables));
  const step = fc.tuple(
    fc.constantFrom(...uses),
    fc.constantFrom("a", "b", "c"),
    fc.constantFrom("x", "y", "z", "7", "3"),
    fc.nat(4),
  );
  const property = fc.property(fc.array(fc.array(step, { maxLength: 6 }), { maxLength: 4 }), (calls) => {
    const changes = [];
    for (const steps of calls) {
      const plain = layOver(changes);
      tracked.reset(changes);
      for (const [use, name, id, n] of steps) {
        const [seen, expected] = [tracked.db, plain].map((db) => JSON.stringify(db[name] && use(db[name], id, n, db)));
        expect(seen).toBe(expected);
      }
      changes.push(...tracked.changes());
      expect(recordsOf(layOver(changes))).toEqual(recordsOf(plain));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});
