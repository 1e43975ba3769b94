import { join } from "node:path";
import { ROOT, sandbox } from "../support/command.ts";
import { launchChromium } from "./chromium.ts";

// Makes the README's picture: a real failure of the scripted agent, in a lab of its own.
const [box, browser] = [sandbox(), await launchChromium()];
try {
  const { env, host, sign_in_url } = await box.serve();
  const { stdout } = await box.run(["run", "--agent", "flaky", "--trials", "40", "--seed", "1", "--json"], { env });
  const [runId] = JSON.parse(stdout).report.causes.find(({ code }) => code === "forgot_detail").run_ids;
  const page = await browser.newPage({ viewport: { width: 1440, height: 832 } });
  await page.goto(sign_in_url);
  await page.goto(`${host}/runs/${runId}`);
  await page.getByRole("link", { name: "Align with a passing trial" }).waitFor();
  await page.screenshot({ path: join(ROOT, "docs/run-page.png") });
} finally {
  await browser.close();
  await box.dispose();
}
