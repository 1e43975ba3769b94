import type { ReactNode } from "react";
import { Link } from "wouter";
import { ROUTES } from "../../core/protocol/routes.ts";
import { Copyable } from "../components/controls.tsx";

const WAYS = {
  "A model, hosted or local": `tavernbench run --agent tool-calling \\
  --model openai/gpt-4o --max-cost 5
tavernbench run --agent react --model llama3.2 \\
  --base-url http://localhost:11434`,
  "Your own module, or any program": `tavernbench run --agent ./my-agent.ts
tavernbench run --agent-command "python agent.py"`,
  HTTP: `curl "$TAVERNBENCH_HOST${ROUTES.startRun.path}" \\
  -H "Authorization: Bearer $TAVERNBENCH_API_KEY" \\
  -d '{"scenario_id": "missing_apprentice"}'`,
  MCP: `# Streamable HTTP, with the key as a bearer token:
#   ${location.origin}/mcp
# Or on standard input and output:
tavernbench mcp`,
  Python: `from tavernbench import Client

with Client.from_env() as lab:
    run = lab.start_run()
    print(lab.act(run.id, action="observe"))`,
  TypeScript: `import { Client } from "tavernbench";

const lab = Client.fromEnv(process.env);
const scenario_id = "missing_apprentice";
const { run } = await lab.startRun({ scenario_id });
await lab.act(run.id, { action: "observe" });`,
  "A results file that you already have": `tavernbench datasets add path/to/tau-bench
tavernbench import results.json`,
};

export function WaysToConnect(): ReactNode {
  return (
    <section className="stack" aria-label="How to connect">
      <h2>How to connect</h2>
      <p>
        <Link href="/account/keys">Create an API key</Link>, and set <code>TAVERNBENCH_HOST</code> and{" "}
        <code>TAVERNBENCH_API_KEY</code> as its page shows. The command and both clients install from a checkout of
        TavernBench, with <code>./install.sh</code> or as its README says. The{" "}
        <a href={ROUTES.openApi.path}>OpenAPI document</a> describes every route.
      </p>
      <div className="ways">
        {Object.entries(WAYS).map(([title, text]) => (
          <div key={title} className="stack">
            <h3>{title}</h3>
            <Copyable text={text} />
          </div>
        ))}
      </div>
    </section>
  );
}
