#!/usr/bin/env node
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { prepare, run } from "./launcher/launch.js";
import { ROOT } from "./launcher/shell.js";

const node = await prepare();
const cli = join(ROOT, "dist", "cli.js");
if (node === process.execPath) await import(pathToFileURL(cli).href);
else run(node, node, [cli, ...process.argv.slice(2)], { tether: true });
