import { type ReactNode, use } from "react";
import { Link } from "wouter";
import { ROUTES } from "../../core/protocol/routes.ts";
import { blank, Command, LocalLab, ShellLine } from "../commands/command.tsx";
import { Reaching } from "../commands/reaching.tsx";
import { Copyable } from "../components/controls.tsx";

const HTTP = `curl "$TAVERNBENCH_HOST${ROUTES.startRun.path}" \\
  -H "Authorization: Bearer $TAVERNBENCH_API_KEY" \\
  -d '{"scenario_id": "missing_apprentice"}'`;

const PYTHON = `.venv/bin/python - <<'END'
from tavernbench import Client

with Client.from_env() as lab:
    run = lab.start_run()
    print(lab.act(run.id, action="observe"))
END`;

const TYPESCRIPT = `node --input-type=module <<'END'
import { Client } from "tavernbench";

const lab = Client.fromEnv(process.env);
const scenario_id = "missing_apprentice";
const { run } = await lab.startRun({ scenario_id });
console.log(await lab.act(run.id, { action: "observe" }));
END`;

export function WaysToConnect(): ReactNode {
  const checkout = use(LocalLab)?.checkout;
  return (
    <section className="stack" aria-label="How to connect">
      <h2>How to connect</h2>
      <Reaching />
      <p>
        TavernBench is on neither npm nor PyPI. <strong>A package named tavernbench there is someone else's</strong>, so
        install ours from a checkout.
      </p>
      <div className="ways">
        <Way title="A model, hosted or local">
          <Command
            words={[
              "run --agent tool-calling --model",
              blank("MODEL", "A hosted model", "openai/gpt-4o"),
              "--max-cost 5",
            ]}
          />
          <Command
            words={[
              "run --agent react --model",
              blank("MODEL", "A local model", "llama3.2"),
              "--base-url",
              blank("URL", "Its server", "http://localhost:11434"),
            ]}
          />
        </Way>
        <Way title="Your own function, or any program">
          <Command words={["run --agent", blank("PATH", "A Python or TypeScript file", "./agent.py")]} />
          <Command words={["run --agent-command", blank("COMMAND", "A command", "python agent.py")]} />
        </Way>
        <Way title="A results file that you already have">
          <Command words={["datasets add", blank("FOLDER", "A checkout of τ-bench or τ²-bench")]} />
          <Command words={["import", blank("FILE", "Its results")]} />
        </Way>
        <Way title="MCP">
          <p>
            Give a host <code>{location.origin}/mcp</code> with a key as its bearer token, or this command:
          </p>
          <Command words={["mcp"]} />
        </Way>
      </div>
      <p>
        For the rest, <Link href="/account/keys">create an API key</Link> and paste its two lines first. The{" "}
        <a href={ROUTES.openApi.path}>OpenAPI document</a> describes every route.
      </p>
      <div className="ways">
        <Way title="Python">
          <ShellLine
            words={[
              "python3 -m venv .venv && .venv/bin/pip install",
              blank(
                "CHECKOUT/clients/python",
                "The checkout's clients/python",
                checkout ? `${checkout}/clients/python` : undefined,
              ),
            ]}
          />
          <Copyable text={PYTHON} />
        </Way>
        <Way title="TypeScript">
          <ShellLine
            words={["npm install --prefix .", blank("CHECKOUT", "The checkout's full path", checkout ?? undefined)]}
          />
          <Copyable text={TYPESCRIPT} />
        </Way>
        <Way title="HTTP">
          <Copyable text={HTTP} />
        </Way>
      </div>
    </section>
  );
}

function Way({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="stack" aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}
