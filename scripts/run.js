// Runs one of the project's tools, such as `node scripts/run.js vitest`, with everything that it needs in place.
import { prepare, run } from "./launcher/launch.js";

const [tool, ...args] = process.argv.slice(2);
const node = await prepare();
if (tool) run(node, tool, args);
