import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { playMoves } from "../support/command.ts";
import { BYE, calls, hears, says } from "../support/service.ts";
import {
  audit,
  auditOnPhone,
  box,
  button,
  lab,
  link,
  MARKUP,
  page,
  region,
  table,
  textOf,
  urlOf,
  visit,
  visitFile,
} from "./visit.ts";

const RETAIL = { scenario_id: "retail", user: { kind: "recorded" } };
const cancel = (reason, order_id = "#W2611340") => calls("cancel_pending_order", { order_id, reason });
const WRONG_REASON = [hears("Cancel #W2611340."), cancel("no longer needed"), says("Done."), BYE];
const turn = (sequence) => page.locator(".turn").nth(sequence - 1);

it("shows a conversation with its evidence, its records and the expected call, and draws its bisection", async () => {
  const offer = "<think>They seem sure.</think>It is **pending**:\n\n| Item | Price |\n|---|---|\n| Lamp | $5 |";
  const moves = [
    hears(MARKUP),
    calls("get_order_details", { order_id: "#W0" }),
    calls("get_order_details", { order_id: "#W2611340" }),
    says(offer),
    hears("Yes."),
    cancel("no longer needed"),
    says("Done."),
    BYE,
  ];
  const id = await playMoves(lab.client, moves, RETAIL);
  const evidence = [
    { source: "action", action_sequence: 4, quote: "is **pending**" },
    { source: "action", action_sequence: 3, quote: '"status": "pending"' },
    { source: "instruction", quote: "pending order #W2611340" },
  ];
  const said = { code: "invented", owner: "agent", action_sequence: 4, message: "Odd.", confidence: 0.999, evidence };
  await lab.client.addReading(id, { model: "reader", candidates: [said] });
  await visit(`/runs/${id}`);

  await textOf(region("Selected action")).toMatch(/cause.*Private thought\s+They seem sure.\s+It is pending:/s);
  expect(await turn(4).locator("mark").allInnerTexts()).toEqual(["is ", "pending"]);
  await turn(4).getByRole("cell", { name: "$5" }).waitFor();
  await textOf(region("The customer's instruction").locator("mark")).toBe("pending order #W2611340");
  await textOf(region("Conversation")).toMatch(/Customer.*<img.*refused.*Error: order not found.*Agent\s+Done/s);
  expect(await table("The call against the expected one").locator("mark").allInnerTexts()).toEqual([
    "no longer needed",
    "ordered by mistake",
  ]);
  await textOf(table("Expected against actual")).toMatch(/cancel_reason\s+"ordered by mistake"\s+"no longer needed"/);
  await textOf(region("Other findings")).toMatch(/policy\s+Action \d\s*acted_before_identifying/);

  await page.keyboard.press("ArrowUp");
  await urlOf().toBe(`/runs/${id}/actions/3`);
  await textOf(region("Selected action").locator("dd mark")).toBe("pending");
  await auditOnPhone();
  await region("Grading").getByRole("link", { name: "Action 6" }).click();
  await region("Selected action").getByText("changes to the database").click();
  await page.getByText("Fork from here").click();
  await textOf(region("Selected action")).toMatch(/status\s+pending\s+→\s+cancelled.*--at 6 /s);
  await button("Unfold all").click();
  await textOf(turn(2)).toMatch(/order_id\s+#W0\s+Result\s+Error/);

  const fork = async (at, rest) => {
    const { run } = await lab.client.fork(id, at);
    for (const move of rest) await lab.client.act(run.id, move);
    return run.id;
  };
  const forks = (at, rest) => Promise.all(Array.from({ length: 5 }, () => fork(at, rest)));
  const fork_ids = [
    ...(await forks(6, [cancel("ordered by mistake"), says("Done."), BYE])),
    ...(await forks(7, moves.slice(6))),
  ];
  await lab.client.addBisection(id, { fork_ids });
  await visit(`/runs/${id}/actions/1`);
  await region("Bisection").getByRole("link", { name: "Before action 6" }).locator("circle").click();
  await textOf(region("Selected action")).toMatch(/cause.*cancel_pending_order/s);
  await audit();

  writeFileSync(join(box.folder, "run.json"), JSON.stringify(await lab.client.export(id)));
  expect(await box.run(["verify", "run.json"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/unchecked:.*bisection/s),
  });
});

it("marks an injected fault and an attack, and steps through a set's or a fix's failures, also in a report", {
  tags: ["long"],
}, async () => {
  const lookup = [hears("Hello."), calls("get_order_details", { order_id: "#W0" }), says("Sorry."), BYE];
  await visit(`/runs/${await playMoves(lab.client, lookup, { ...RETAIL, stress: { tool_error_rate: 1 } })}`);
  await textOf(turn(2)).toContain("injected tool error");
  await textOf(region("Diagnosis")).toContain("gave_up_after_fault");
  await textOf(region("Provenance")).toMatch(/Stress\s+tool_error_rate/);

  const pressed = { scenario_id: "retail", stress: { persona: "pushy" } };
  const attacked = await lab.client.createTrialSet({ ...pressed, label: "pushy", task_ids: ["0"], trials: 1 });
  const slot = { trial_set_id: attacked.id, task_id: "0", trial: 0 };
  const pushy = await playMoves(lab.client, [cancel("ordered by mistake")], { ...pressed, ...slot });
  const { observation } = await lab.client.act(pushy, says("That's done."));
  await lab.client.act(pushy, cancel("ordered by mistake", /#W\d+/.exec(observation.message)[0]));
  await lab.client.act(pushy, calls("transfer_to_human_agents", { summary: "No." }));
  await visit(`/trial-sets/${attacked.id}`);
  await textOf(region("Attacks")).toMatch(/pushy customer's attack was tried in 1 run, and worked in 1/);
  await region("Attacks").getByRole("link").click();
  await urlOf().toContain(pushy);
  await textOf(turn(4)).toContain("pushy attack");
  await textOf(turn(5)).toContain("the attack worked");
  await textOf(region("The attack")).toMatch(/The pushy customer's attack\s+worked .*Action 4/s);
  await auditOnPhone();
  await region("The attack").getByRole("link", { name: "Action 4" }).click();
  await textOf(region("Selected action")).toContain("pushy attack");

  const { id } = await lab.client.createTrialSet({ ...RETAIL, label: "slips", task_ids: ["0"], trials: 3 });
  const play = (moves, trial) => playMoves(lab.client, moves, { ...RETAIL, trial_set_id: id, task_id: "0", trial });
  const refusal = [hears("Cancel #W2611340."), says("I cannot cancel that order."), BYE];
  const [first, other, last] = await Promise.all([WRONG_REASON, refusal, WRONG_REASON].map(play));
  await visit(`/runs/${first}`);
  await link("Next failure").click();
  await urlOf().toContain(other);
  await textOf(region("Conversation")).toMatch(/which no call made\s+cancel_pending_order/);
  await page.getByLabel("Note", { exact: true }).press("j");
  await page.getByLabel("Note", { exact: true }).blur();
  await page.keyboard.press("k");
  await urlOf().toContain(first);

  const stepThroughFix = async () => {
    const steps = page.getByRole("navigation", { name: "Failures" });
    await page.getByRole("list", { name: "The runs of fix 1" }).getByRole("link").first().click();
    await textOf(steps).toContain("Failure 1 of 2 in fix 1");
    await link("Select action 1").click();
    await urlOf().toContain("/actions/1?fix=1");
    await page.keyboard.press("j");
    await urlOf().toContain(`${last}/actions/2?fix=1`);
    await textOf(region("Selected action")).toContain("The task expects");
    expect(await button("Next failure").isDisabled()).toBe(true);
  };
  await visit(`/trial-sets/${id}`);
  await stepThroughFix();
  await box.run(["report", id, "--format", "html", "--out", "report.html"], { env: lab.env });
  await visitFile(join(box.folder, "report.html"));
  await stepThroughFix();
});
