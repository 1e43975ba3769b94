/**
 * No provider has a distinct status for a context overflow, so it is recognised by its wording. llama.cpp's "Context
 * size has been exceeded" is left out, because it means that concurrent calls have filled their shared cache.
 */
const WORDINGS = [
  /context[_ ](?:length|window)[_ ]exceeded/, // OpenAI's code, and Anthropic's stop reason
  /exceeds? (?:the )?(?:model's |available )?context/, // OpenAI, llama.cpp
  /maximum (?:context|model|prompt) length/, // OpenAI, Mistral, vLLM
  /(?:prompt|input) is too long/, // Anthropic
  /input token count.{0,40} exceeds/, // Google
  /reduce the length of the messages/, // Groq
  /tokens \+ `?max_new_tokens`? must be/, // Text Generation Inference
  /(?:greater than|overflowed) the (?:model's )?context/, // LM Studio, and our own agents
];
const ANY_WORDING = new RegExp(WORDINGS.map(({ source }) => source).join("|"), "i");

/** Whether an error's text says that a conversation outgrew the model. */
export function isContextOverflow(text: string): boolean {
  return ANY_WORDING.test(text);
}
