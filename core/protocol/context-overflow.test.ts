import { expect, it } from "vitest";
import { isContextOverflow } from "./context-overflow.ts";

it.each([
  '{"error": {"code": "context_length_exceeded"}}',
  '{"error": {"type": "exceed_context_size_error", "n_ctx": 4096}}',
  "The input (61709 tokens) is longer than the model's context length (40960 tokens).",
  "Input length (160062 tokens) exceeds the maximum allowed length (59862 tokens).",
  "You passed 9000 input tokens and requested 0 output tokens. However, the model's context length is only 8192 tokens.",
  "max_tokens must be at least 1, got -186.",
  "A wording that nobody has used yet: your prompt of 70,211 tokens is larger than our limit of 65,536.",
])("knows an overflow in %j", (text) => {
  expect(isContextOverflow(text)).toBe(true);
});

it.each([
  "Context size has been exceeded.",
  "Request too large on tokens per minute (TPM): Limit 6000, Requested 9000 tokens, please reduce your messages.",
  "max_tokens is too large: 32768. This model supports at most 16384 completion tokens.",
  "The prompt requires more credits. You requested up to 32768 tokens, but can only afford 4000 tokens.",
  "Invalid 'messages[120].content': must be a string.",
])("does not see one in %j", (text) => {
  expect(isContextOverflow(text)).toBe(false);
});
