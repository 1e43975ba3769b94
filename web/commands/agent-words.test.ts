import { expect, it } from "vitest";
import { agentWords, capWords } from "./agent-words.ts";
import { lineOf } from "./command.tsx";

const TAU2 = "tau2:tau2.agent.llm_agent:LLMAgent";
const WITH_MODEL = {
  agent_metadata: { agent_name: TAU2, model: "openai/tiny" },
  settings: { agent_module: "llm_agent.py", temperature: "0.7" },
};
const DEPLOYED = { agent_metadata: { agent_name: "url" }, settings: { agent_url: "https://agent.test/chat" } };

it.each([
  {
    agent: "a τ² class with no model",
    played: { agent_metadata: { agent_name: "tau2:mine:Mine" }, settings: { agent_module: "mine.py" } },
    line: "--agent tau2:mine:Mine",
  },
  {
    agent: "a τ² class with a hosted model",
    played: WITH_MODEL,
    line: `--agent ${TAU2} --model openai/tiny --temperature 0.7`,
  },
  {
    agent: "a τ² class with its own server",
    played: WITH_MODEL,
    typed: { "The model's server, if it had its own": "http://localhost:8000/v1" },
    line: `--agent ${TAU2} --model openai/tiny --temperature 0.7 --base-url http://localhost:8000/v1`,
  },
  // The agent's key goes to this address, so the lab's record of it is never offered.
  { agent: "a deployed agent, until its address is typed", played: DEPLOYED, line: "--agent-url URL" },
  {
    agent: "a deployed agent that finds the lab elsewhere",
    played: DEPLOYED,
    typed: {
      "The agent's address, with its query if it has one": "https://agent.test/chat?a=1&b=2",
      "Where it finds the lab, if not at this address": "https://tunnel.test",
    },
    line: "--agent-url 'https://agent.test/chat?a=1&b=2' --public-lab-url https://tunnel.test",
  },
])("gives the flags that play $agent again", ({ played, typed = {}, line }) => {
  const run = { ...played, settings: { ...played.settings, episode_timeout_seconds: "600" }, isImport: false };
  const words = [...agentWords(run, null), ...capWords(run)];
  expect(lineOf(words, ({ label, suggestion = "" }) => typed[label] ?? suggestion)).toBe(line);
});
