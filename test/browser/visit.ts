import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { afterAll, afterEach, beforeAll, beforeEach, expect } from "vitest";
import { openStoredDatabase, sandbox } from "../support/command.ts";
import { launchChromium } from "./chromium.ts";

export const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';

/** Each test gets a lab, and a page in a fresh profile. It fails on a console error or a request to another origin. */
export let page;
export let lab;
export let box;
let browser;
let problems;
let refusals;
let decline;

beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

beforeEach(async () => {
  [box, problems, refusals] = [sandbox(), [], []];
  lab = await box.serve();
  await newVisitor();
});

afterEach(async () => {
  for (const context of browser.contexts()) await context.close();
  await box.dispose();
  expect(problems).toEqual([]);
});

/** Goes on as someone else, with no cookie. */
export async function newVisitor(mayRequest = (url) => url.startsWith(lab.host)) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, timezoneId: "Asia/Tokyo" });
  page = await context.newPage();
  page.setDefaultTimeout(15_000);
  page.on("dialog", (dialog) => {
    const declined = decline;
    decline = undefined;
    return declined ? dialog.dismiss().then(() => declined(dialog.message())) : dialog.accept();
  });
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => mayRequest(request.url()) || problems.push(request.url()));
  page.on("console", (message) => {
    const expected = refusals.some((status) =>
      message.text().includes(typeof status === "number" ? `status of ${status}` : status),
    );
    if (message.type() === "error" && !expected) problems.push(message.text());
  });
}

/** Every other question is accepted. Resolves to this one's text. */
export function declineNextQuestion() {
  return new Promise((resolve) => {
    decline = resolve;
  });
}

/** Chromium logs each refused or failed request as an error, also one that a test provokes. */
export function expectRefusals(...statuses) {
  refusals.push(...statuses);
}

export async function visit(path) {
  if ((await page.context().cookies()).length === 0) await page.goto(lab.sign_in_url);
  await page.goto(lab.host + path);
}

/** Opens a file as someone with no account and no network. A request for anything else fails the test. */
export async function visitFile(path) {
  const { href } = pathToFileURL(path);
  await newVisitor((url) => url.split("#")[0] === href);
  await page.context().setOffline(true);
  await page.goto(href);
}

export const region = (name) => page.getByRole("region", { name, exact: true });
export const table = (name) => page.getByRole("table", { name, exact: true });
export const button = (name) => page.getByRole("button", { name, exact: true });
export const link = (name) => page.getByRole("link", { name, exact: true });
export const textOf = (locator) => expect.poll(() => locator.innerText());
export const urlOf = () => expect.poll(() => page.url().replace(lab.host, ""));

export async function submit(action, fields) {
  for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
  await button(action).click();
}

/** With `sideways`, it may be above or below the window. */
export async function isInView(locator, { sideways = false } = {}) {
  const [{ x, y, width, height }, size] = [await locator.boundingBox(), locator.page().viewportSize()];
  return x >= 0 && x + width <= size.width + 1 && (sideways || (y >= -1 && y + height <= size.height + 1));
}

/** Whether it shows where it is now, which it does not if a pane has scrolled it away. */
export function isUncovered(locator) {
  return locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
}

/** Holds the page as it stands to axe in light and dark, and to showing markup as text. */
export async function audit() {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    expect(
      serious.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${colorScheme} ${id}: ${node.html} ${node.failureSummary}`),
      ),
    ).toEqual([]);
  }
  expect(await page.locator("main img, main b").count()).toBe(0);
}

/** Also holds the page, and each table in it, to a phone's width. */
export async function auditOnPhone() {
  await page.setViewportSize({ width: 375, height: 700 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  const tooWide = (boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.textContent);
  expect(await page.locator(".table").evaluateAll(tooWide)).toEqual([]);
  await audit();
  await page.setViewportSize({ width: 1440, height: 900 });
}

/** Stops the lab, changes its database, and starts it again on the same port. */
export async function withStoredData(change) {
  lab.child.kill();
  await lab.exited;
  const database = openStoredDatabase(box.home);
  change(database);
  database.close();
  lab = await box.serve(lab.port);
}
