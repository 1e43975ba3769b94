import { evictDurableObject } from "cloudflare:test";
import { expect, it } from "vitest";
import { sha256Hex } from "../../core/protocol/digest.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { caller, dumpDatabase, ERASED, newAgent, objectStorage, ok, SETS } from "./lab.ts";

const instructions = "Greet the innkeeper by name.";

it("shows a token's instructions to its holder alone, and keeps nothing of them once the run ends", async () => {
  const agent = await newAgent();
  const run = await agent.start();
  const { token } = ok(await agent.post(`${run.path}/token`, { instructions }));
  const player = caller({ Authorization: `Bearer ${token}` });
  await evictDurableObject(run.episode());

  const own = ok(await agent.get(run.path)).briefing.instructions;
  expect(ok(await player.get(run.path)).briefing.instructions).toBe(`${own}\n\n${instructions}`);

  ok(await player.post(`${run.path}/abort`, {}));
  expect(ok(await player.get(run.path)).briefing.instructions).toBe(own);
  expect((await dumpDatabase()) + JSON.stringify(await run.evidence())).not.toContain(instructions);
  expect(await objectStorage(run.episode())).toEqual(ERASED);
});

it("keeps a set's instructions with their hash, and leaves them out of a list", async () => {
  const agent = await newAgent();
  const { id } = await agent.newSet({ trials: 1, instructions });

  const settings = { instructions_sha256: sha256Hex(instructions) };
  expect(ok(await agent.get(`${SETS}/${id}`)).trial_set).toMatchObject({ instructions, settings });
  expect(ok(await agent.get(SETS)).trial_sets[0]).not.toHaveProperty("instructions");
});

it.each([
  { when: "the hash is another text's", instructions, settings: { instructions_sha256: sha256Hex("other") } },
  { when: "they are too long", instructions: "a".repeat(LIMITS.instructionsChars + 1) },
])("refuses a set's instructions when $when", async ({ when: _when, ...fields }) => {
  const agent = await newAgent();
  const reply = await agent.post(SETS, { label: "l", scenario_id: "missing_apprentice", trials: 1, ...fields });
  expect(reply.code).toBe("invalid_request");
});
