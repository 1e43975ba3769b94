// A user's agent module plays one run in this child process. An uncaught error is printed and ends the process.
import { createJiti } from "jiti";
import type { PastAction } from "../../../core/protocol/action.ts";
import { isJsonObject } from "../../../core/protocol/json.ts";
import type { Agent } from "../../../sdk/agent.ts";
import type { FromHost, ToHost } from "./module.ts";

const send = (message: FromHost) => process.send?.(message);
process.on("uncaughtException", (error) => {
  console.error(error);
  process.exit(1);
});

const [path = ""] = process.argv.slice(2);
// Unlike Node's own type stripping, jiti takes enums, and imports that have no extension.
const loading = createJiti(import.meta.url, { sourceMaps: true })
  .import<Partial<Agent> | undefined>(path, { default: true })
  .then((agent) => {
    if (typeof agent?.act === "function") return agent as Agent;
    throw new Error("Its default export must be an agent: export default { act(view) { ... } }");
  });

const history: PastAction[] = [];
process.on("message", async (view: ToHost) => {
  history.push(...view.history);
  const action = await (await loading).act({ ...view, history: [...history] });
  if (action !== null && !isJsonObject(action)) {
    throw new Error(`act() must return an action, or null to give up. It returned ${typeof action}.`);
  }
  send({ tavernbench: "action", action });
});
await loading;
send({ tavernbench: "loaded" });
