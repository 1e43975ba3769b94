import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { build, type Rolldown } from "vite";
import { DATA_MARKER } from "../core/protocol/report-file.ts";

/** Builds web/report/ into one page with its script and style inline, to which `--format html` adds the data. */
export async function buildReportTemplate(path: string): Promise<void> {
  const { output } = (await build({ root: "web/report", logLevel: "warn" })) as Rolldown.RolldownOutput;
  const [code, css, ...others] = output;
  if (css?.type !== "asset" || others.length > 0) {
    const names = output.map(({ fileName }) => fileName).join(", ");
    throw new Error(`The HTML report can hold one script and one style sheet, and its build made ${names}.`);
  }
  // Either sequence would change where the HTML parser ends the script.
  const script = code.code.replace(/<(?=\/script|!--)/gi, "\\x3C");
  const style = String(css.source);
  const icon = await readFile("web/public/icon.svg", "base64");
  const policy = [
    "default-src 'none'",
    `script-src ${hashSource(script)}`,
    `style-src ${hashSource(style)}`,
    "img-src data:",
    "form-action 'none'",
    "base-uri 'none'",
  ];
  await writeFile(
    path,
    `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:image/svg+xml;base64,${icon}">
<title>TavernBench</title>
<style>${style}</style>
<script type="module">${script}</script>
</head>
<body>
<div id="root"><main>This TavernBench report needs JavaScript. If it does not appear, save the file and open it in a browser.</main></div>
${DATA_MARKER}
</body>
</html>`,
  );
}

function hashSource(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}
