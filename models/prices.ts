import { calcPrice, type PriceOptions } from "@pydantic/genai-prices";

export interface Tokens {
  /** Cached ones included. */
  input_tokens: number;
  /** Reasoning included. */
  output_tokens: number;
  cache_read_tokens?: number;
  cache_write_tokens?: number;
}

/** The cost of one call, in millionths of a US dollar. */
export type Pricing = (tokens: Tokens) => number | null;

/** From the table that genai-prices bundles. Nothing is fetched. */
export function listPrice(name: string, seller: Pick<PriceOptions, "providerId" | "providerApiUrl">): Pricing | null {
  const pricing: Pricing = (tokens) => {
    try {
      const price = calcPrice({ ...tokens }, name, seller);
      return price && Math.round(price.total_price * 1e6);
    } catch {
      // A server's counts can contradict each other, and that must not cost the reply.
      return null;
    }
  };
  return pricing({ input_tokens: 0, output_tokens: 0 }) === null ? null : pricing;
}

/** In dollars for a million tokens, which is microdollars for one. */
export function flatPrice(input: number, output: number): Pricing {
  return ({ input_tokens, output_tokens }) => Math.round(input_tokens * input + output_tokens * output);
}
