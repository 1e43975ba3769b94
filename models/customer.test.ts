import { expect, it } from "vitest";
import { speakAsCustomer } from "./customer.ts";
import { isOffered, offeredModels } from "./offer.ts";

async function speak(kind, replies, persona?) {
  const asked = [];
  const lines = [
    { actor: "user", text: "Hi." },
    { actor: "agent", text: "Your email?" },
  ];
  const speech = await speakAsCustomer(
    { kind, persona },
    { instruction: "You are Pat.", tools: [], rules: [], greeting: "Hello.", stopToken: "###STOP###" },
    lines,
    async (question) => ({ text: replies[asked.push(question) - 1], calls: [] }),
  );
  expect(asked).toHaveLength(replies.length);
  return { speech, asked };
}

it("shows the model its situation and the chat with the roles swapped", async () => {
  const { asked } = await speak("llm", ["Here."], "pushy");
  expect(asked[0].instructions).toMatch(/You are Pat.*do not take no/s);
  expect(asked[0].messages.map(({ role }) => role)).toEqual(["user", "assistant", "user"]);
});

it.each([
  ["llm", ["", " ", "At last."], { content: "At last." }],
  ["llm", ["", "", ""], null],
  ["react", ["Thought:\nHide it.\nUser Response:\nHello."], { content: "Hello.", reasoning: "Hide it." }],
  ["react", ["User Response:\nHello.\nThought:\nHide it."], { content: "Hello.", reasoning: "Hide it." }],
  ["react", ["Thought: Only a thought.", "Hello."], { content: "Hello." }],
  ["react", ["Thought: Done. ###STOP###"], { content: "###STOP###" }],
  ["verify", ["One.", "false", "Two.", "TRUE"], { content: "Two.", reasoning: "Rejected: One." }],
  [
    "verify",
    ["One.", "false", "Two.", "false", "Three."],
    { content: "Three.", reasoning: "Rejected: One.\nRejected: Two." },
  ],
  ["reflection", ["One.", "true"], { content: "One." }],
  ["reflection", ["One.", "false", "Too much.", "Two.", "true"], { content: "Two.", reasoning: "Too much." }],
  ["reflection", ["One.", "false", "Too much.", "Two.", "false"], { content: "One.", reasoning: "Too much." }],
])("as %s, makes of %j the message %j", async (kind, replies, expected) => {
  expect((await speak(kind, replies)).speech).toEqual(expected);
});

it("offers only what the operator has listed, and never a URL or a path", () => {
  const offered = offeredModels({ USER_MODELS: "*, mistral/small", GEMINI_API_KEY: "set" });
  const asked = [
    "google/gemini-2.5-pro",
    "mistral/small",
    "mistral/large",
    "openai/gpt-4o",
    "google/../x",
    "google/a?b",
    "https://x/y",
  ];
  expect(offeredModels({ OPENAI_API_KEY: "set" })).toEqual([]);
  expect(asked.filter((id) => isOffered(id, offered))).toEqual(asked.slice(0, 2));
});
