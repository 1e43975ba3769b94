import { calcPrice, type PriceOptions } from "@pydantic/genai-prices";

export interface Tokens {
  /** This count includes the cached tokens. */
  input_tokens: number;
  /** This count includes the reasoning tokens. */
  output_tokens: number;
  cache_read_tokens?: number;
  cache_write_tokens?: number;
}

/** Returns the cost of one call in millionths of a US dollar, or null if it cannot be worked out. */
export type Pricing = (tokens: Tokens) => number | null;

/** Looks a model up in the table that genai-prices bundles, with no network call. Returns null if it is not listed. */
export function listPrice(name: string, seller: Pick<PriceOptions, "providerId" | "providerApiUrl">): Pricing | null {
  const pricing: Pricing = (tokens) => {
    try {
      const price = calcPrice({ ...tokens }, name, seller);
      return price && Math.round(price.total_price * 1e6);
    } catch {
      // calcPrice throws when a server's token counts contradict each other, which must not lose the reply.
      return null;
    }
  };
  return pricing({ input_tokens: 0, output_tokens: 0 }) === null ? null : pricing;
}

/** `input` and `output` are dollars per million tokens, which is the same as microdollars per token. */
export function flatPrice(input: number, output: number): Pricing {
  return ({ input_tokens, output_tokens }) => Math.round(input_tokens * input + output_tokens * output);
}
