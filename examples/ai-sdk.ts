// npm install ai @ai-sdk/openai
// tavernbench run --scenario retail --agent examples/ai-sdk.ts
import { openai } from "@ai-sdk/openai";
import { generateText, isStepCount, jsonSchema } from "ai";
import { type AgentFunction, forAiSdk } from "tavernbench";

const agent: AgentFunction = (messages, tools) =>
  generateText({ model: openai.chat("gpt-4.1"), stopWhen: isStepCount(200), ...forAiSdk(messages, tools, jsonSchema) });

export default agent;
