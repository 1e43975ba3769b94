// A user's agent module plays one run in this child process. An uncaught error is printed and ends the process.
import { on } from "node:events";
import { inspect } from "node:util";
import { createJiti } from "jiti";
import type { PastAction, RunView } from "../../../core/protocol/action.ts";
import { isJsonObject } from "../../../core/protocol/json.ts";
import { OUTAGE_EXIT_CODE } from "../../../sdk/function-agent/outages.ts";
import { Turns } from "../../../sdk/function-agent/turns.ts";
import * as sdk from "../../../sdk/index.ts";
import type { FromHost } from "./module.ts";

const send = (message: FromHost) => process.send?.(message);
const inbox = on(process, "message");
const history: PastAction[] = [];
let isFunction = false;
process.on("uncaughtException", (error) => {
  console.error(isFunction ? describeFailure(error) : error);
  process.exit(isFunction && sdk.isOutage(error) ? OUTAGE_EXIT_CODE : 1);
});

const [path = ""] = process.argv.slice(2);
// Unlike Node's own type stripping, jiti takes enums, and imports that have no extension.
const jiti = createJiti(import.meta.url, { sourceMaps: true, virtualModules: { tavernbench: sdk } });
const agent = await jiti.import<Partial<sdk.Agent> | undefined>(path, { default: true });
isFunction = typeof agent?.act !== "function";
if (isFunction && typeof agent !== "function") {
  console.error("Its default export must be an agent: a function of (messages, tools), or { act(view) { ... } }");
  process.exit(1);
}
send({ tavernbench: "loaded", file: path });
await (isFunction ? playFunction(agent as sdk.AgentFunction) : playActions(agent as sdk.Agent));

/** A framework's error holds whole requests, which would crowd its message out of the run's `detail`. */
function describeFailure(error: unknown): string {
  if (!(error instanceof Error)) return inspect(error);
  const cause = error.cause === undefined ? "" : ` (caused by ${error.cause})`;
  return `${error.stack}\n${error}${cause}`;
}

/** No view follows the end of the run. The runner stops this process instead. */
async function nextView(): Promise<RunView> {
  const [view]: [RunView] = (await inbox.next()).value;
  history.push(...view.history);
  return { ...view, history: [...history] };
}

async function playActions(agent: sdk.Agent): Promise<never> {
  for (;;) {
    const action = await agent.act(await nextView());
    if (action !== null && !isJsonObject(action)) {
      throw new Error(`act() must return an action, or null to give up. It returned ${typeof action}.`);
    }
    send({ tavernbench: "action", action });
  }
}

async function playFunction(agent: sdk.AgentFunction): Promise<void> {
  let view = await nextView();
  async function act(action: sdk.Action): Promise<PastAction | null> {
    const position = history.length;
    send({ tavernbench: "action", action });
    view = await nextView();
    return history[position] ?? null;
  }
  await new Turns({ view: () => view, act }, view.briefing).play(agent);
  send({ tavernbench: "action", action: null });
}
