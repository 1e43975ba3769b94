import type { ReactNode } from "react";
import { Link } from "wouter";
import { RETENTION_DAYS } from "../../core/protocol/limits.ts";
import { STUDY } from "../../core/protocol/study.ts";
import { blank, Command } from "../commands/command.tsx";
import { WaysToConnect } from "../home/ways-to-connect.tsx";
import { StudyRules } from "../study/rules.tsx";

const EVIDENCE = {
  "A timeline":
    "Every action in order: what the agent sent, why if it said so, what came back, and the world before and after. A run opens at the action that decided it.",
  "Typed failures":
    "A refused action has a stable code. A failed run has a cause and an owner: the agent, the simulated user, the task or the infrastructure. Each finding says whether it is proved, a rule's guess or a model's opinion.",
  Provenance:
    "Each run names its scenario build, data and settings, and proves that it began in a fresh world. Its trace is sealed with SHA-256 and replays with no model. A seal shows that a trace is unchanged, not who made it.",
};

const YOUR_OWN = [
  {
    title: "Domain",
    text: "A folder with your policy, records and tasks, and tools in Python or TypeScript. It is graded and diagnosed like the built-in ones.",
    command: ["init bank"],
  },
  {
    title: "Rules",
    text: "Sentences of your policy, each with a condition or a question for a judge. A breach quotes the sentence and the action.",
    command: ["check", blank("SET", "A trial set's id"), "--rules", blank("FILE", "Your rules", "bank/rules.yaml")],
  },
  {
    title: "Logs",
    text: "Conversations from anywhere, as OpenAI-style messages. They are sealed, searched for loops and broken calls, and checked against your rules.",
    command: ["import", blank("FILE", "Your logs")],
  },
];

const LIMITS = [
  "The evidence is descriptive, and holds under the conditions that each report names.",
  "This is not a validated benchmark.",
  "It ranks no models, and claims nothing about other tasks, long horizons or production.",
  "There are no public submissions, no anonymous use and no OAuth. The operator invites each account.",
  "Every score is the lab's own. It takes none from a caller, and runs no caller's code.",
  "Your own domain's tools run on your machine, and the lab takes their results on trust.",
  "A log is not graded, and cannot be forked. A verdict in it is shown as the file's.",
  `A run is deleted ${RETENTION_DAYS} days after it starts. Export what you want to keep.`,
];

export function HomePage(): ReactNode {
  return (
    <article className="home">
      <title>TavernBench: see why your agent failed</title>
      <header className="stack">
        <h1>See why your agent failed.</h1>
        <p>
          Point an agent at the lab over HTTP or MCP. It plays a multi-step task in a clean episode, again and again:
          our own mystery, a customer-service domain from τ-bench or τ²-bench, or your own tools and policy. The lab
          says how reliably it succeeds, at which action it went wrong, and whose fault that was.
        </p>
        <div className="inline">
          <Link href="/runs" className="button primary">
            Go to your runs
          </Link>
          <Link href="/open" className="button">
            Open an exported run
          </Link>
        </div>
      </header>

      <section className="stack">
        <h2>What the evidence is</h2>
        <div className="columns">
          {Object.entries(EVIDENCE).map(([title, text]) => (
            <div key={title} className="card stack">
              <h3>{title}</h3>
              <p>{text}</p>
            </div>
          ))}
        </div>
      </section>

      <section className="stack">
        <h2>Bring your own</h2>
        <div className="columns">
          {YOUR_OWN.map(({ title, text, command }) => (
            <div key={title} className="card stack">
              <h3>{title}</h3>
              <p>{text}</p>
              <Command words={command} />
            </div>
          ))}
        </div>
      </section>

      <WaysToConnect />

      <div className="columns">
        <section className="stack">
          <h2>Limits</h2>
          <ul>
            {LIMITS.map((limit) => (
              <li key={limit}>{limit}</li>
            ))}
          </ul>
        </section>
        <section className="stack">
          <h2>The validation study</h2>
          <p>
            A {STUDY.days}-day study tests whether the lab is worth building on. Its records are private to their owner.
          </p>
          <StudyRules />
        </section>
      </div>
    </article>
  );
}
