/** A quote of JSON is hard to read, so it gets one line. Its link leads to the whole. */
export const isJsonQuote = (quote: string): boolean => /^\[?\{"|^"\w+": /.test(quote);
