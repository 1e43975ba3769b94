/** The codes of OpenAI, Anthropic and llama.cpp, and the parameter that vLLM names. */
const CODES = /context_(?:length|window)_exceeded|exceed_context_size|request_too_large|"param": ?"input_tokens/i;

/** A limit that is not the context's, though its message may have the same kind of counts. */
const ANOTHER_LIMIT = /per (?:minute|hour|day)|\bTP[MD]\b|rate.limit|quota|credit|afford|\btools\b|bytes|characters/i;
const NAMES_THE_INPUT = /context|prompt|input|messages|sequence/i;
const TOO_MUCH = /exceed|longer|greater|larger|more than|too (?:long|large|many)|is only|maximum|limit|must be/i;
/** A count of tokens, such as "8192 tokens", "8,192 input tokens" or "length of 8192". */
const COUNT =
  /(?<![\w.,-])\d[\d,]{2,8}(?= (?:\w{1,9} )?tokens)|(?<=(?:length|limit|maximum|tokens)\D{1,12})\d[\d,]{2,8}/gi;

/**
 * For servers that give neither a code nor counts. llama.cpp's "Context size has been exceeded" is not here: it means
 * that concurrent calls have filled the cache that they share.
 */
const WORDINGS = [
  /context (?:length|window) exceeded/,
  /exceeds? (?:the )?(?:model's |available )?context/, // OpenAI, llama.cpp
  /maximum (?:context|model|prompt) length/, // OpenAI, Mistral, vLLM
  /(?:prompt|input) is too long/, // Anthropic, Bedrock
  /input token count.{0,40} exceeds/, // Google
  /reduce the length of the (?:messages|input)/, // Groq
  /tokens \+ `?max_new_tokens`? must be/, // Text Generation Inference
  /(?:greater than|overflowed) the (?:model's )?context/, // LM Studio, and our own agents
  /max_tokens must be at least 1, got [-0]/, // vLLM, when the prompt leaves no room
];
const ANY_WORDING = new RegExp(WORDINGS.map(({ source }) => source).join("|"), "i");

/** Whether an error says that a conversation outgrew the model: by its code, by two counts of tokens, or in so many words. */
export function isContextOverflow(text: string): boolean {
  return CODES.test(text) || ANY_WORDING.test(text) || text.split("\n").some(setsInputAgainstLimit);
}

function setsInputAgainstLimit(line: string): boolean {
  if (!NAMES_THE_INPUT.test(line) || !/token/i.test(line) || !TOO_MUCH.test(line) || ANOTHER_LIMIT.test(line))
    return false;
  return new Set(line.match(COUNT)).size >= 2;
}
